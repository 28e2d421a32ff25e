"""One network from several that were fine-tuned from the same weights: Wortsman et al.'s "model soup"."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from safetensors.numpy import load_file, save_file


def average_weights(sources: Sequence[Path], folder: Path) -> None:
    """Write a new folder that is the first of the sources, with every weight the mean over them all."""
    shutil.copytree(sources[0], folder)
    for path in list(folder.rglob("*.safetensors")):
        means = load_file(path)
        for count, source in enumerate(sources[1:], 2):
            for name, weight in load_file(source / path.relative_to(folder)).items():
                means[name] += (weight - means[name]) / count
        save_file(means, path, {"format": "pt"})
