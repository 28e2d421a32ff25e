"""What the generator predicts for a batch of texts."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from kpipe.extraction.spans import Spans
from kpipe.text.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class SpanScores:
    """A row for every span that the generator does not rule out, in order.

    Attributes:
        first: The span's first token.
        stop: The token after its last.
        probabilities: A column for each type. A row's sum is the probability that the span is a mention.
        proposed: Whether the generator puts the span forward as a candidate.
    """

    first: Ints
    stop: Ints
    probabilities: Floats
    proposed: Bools

    @property
    def spans(self) -> Spans:
        """`first` and `stop` together."""
        return Spans(self.first, self.stop)

    def save(self, path: Path) -> None:
        """Write one safetensors file."""
        save_file({name: np.ascontiguousarray(values) for name, values in vars(self).items()}, path)

    @classmethod
    def load(cls, path: Path) -> "SpanScores":
        """Read what `save` wrote."""
        return cls(**load_file(path))
