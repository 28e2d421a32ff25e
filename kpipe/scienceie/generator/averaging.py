"""One network from several that were fine-tuned from the same weights: Wortsman et al.'s "model soup"."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file


def average_weights(sources: Sequence[Path], path: Path) -> None:
    """Write a safetensors file in which every weight is its mean over the source files."""
    of_sources = list(map(load_file, sources))
    means = {
        name: np.mean([weights[name] for weights in of_sources], 0, np.float32).astype(weight.dtype)
        for name, weight in of_sources[0].items()
    }
    save_file(means, path)
