"""What the generator's two networks share."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from kpipe.encoding.hardware import Hardware
from kpipe.encoding.memory import MemoryGuard
from kpipe.scienceie.data.analysis import Analysis, Targets
from kpipe.scienceie.generator.span_scores import SpanScores
from kpipe.text.arrays import Bools, Floats, Ints
from kpipe.text.windows import length_batches

MAX_SPAN_WORDS = 24
_LEAST_PROBABILITY = 0.002  # a span below it is not worth keeping a figure for
_BATCH_WORDS = 2000


class WindowTarget(NamedTuple):
    """An annotated span, counted in tokens from the start of its window."""

    first: int
    stop: int
    type_id: int
    weight: float


class EncodedWindows(ABC):
    """An analysis as one network's input, cut into the windows that the network reads one by one.

    Methods take `windows`, the numbers of a batch of them.

    Attributes:
        cuts: Window `i` holds the tokens from `cuts[i]` up to `cuts[i + 1]`.
    """

    cuts: Ints

    @abstractmethod
    def loss(self, windows: Ints, targets: Targets) -> Tensor:
        """The mean loss for a token."""

    @abstractmethod
    def span_probabilities(self, windows: Ints) -> tuple[Tensor, Tensor]:
        """The probabilities, as (window, first token, length - 1, type), and which spans are proposed."""

    def padded_tokens(self, windows: Ints) -> tuple[Ints, Ints]:
        """A row of each window's token numbers, its last one repeated to fill the row; and the lengths."""
        starts, stops = self.cuts[windows], self.cuts[windows + 1]
        rows = starts[:, None] + np.arange((stops - starts).max())
        return np.minimum(rows, stops[:, None] - 1), stops - starts

    def targets_in(self, window: int, targets: Targets) -> list[WindowTarget]:
        """The targets that lie wholly in one window."""
        start, end = self.cuts[window : window + 2]
        first, stop = targets.spans
        return [
            WindowTarget(first[i] - start, stop[i] - start, targets.types[i], targets.weights[i])
            for i in range(*np.searchsorted(first, [start, end]))
            if stop[i] <= end
        ]


class CandidateTagger(nn.Module, ABC):
    """The generator (the paper's G). A new network implements `encode` and `save`."""

    hardware: Hardware

    @abstractmethod
    def encode(self, analysis: Analysis) -> EncodedWindows:
        """The analysed texts as this network's input."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write the network into a folder that exists, for `load_generator`."""

    def save_learned(self, path: Path) -> None:
        """Write only the weights that training changes, in float16: for roberta-base, a quarter of it all."""
        learned = {name: weight.half() for name, weight in self.named_parameters() if weight.requires_grad}
        save_file(learned, path)

    def load_learned(self, path: Path) -> None:
        """Take on what `save_learned` wrote of a network that was made as this one was."""
        self.load_state_dict(load_file(path), strict=False)

    def to_hardware(self, hardware: Hardware) -> None:
        """Move the network to the device, ready to predict."""
        self.hardware = hardware
        self.to(hardware.device).eval()

    def tensor(self, array: Ints | Floats | Bools) -> Tensor:
        """The array on the network's device."""
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.hardware.device)

    @torch.no_grad()
    def predict_spans(self, analysis: Analysis) -> SpanScores:
        """The scores of the spans in the analysed texts."""
        encoded = self.encode(analysis)
        lengths, guard = np.diff(encoded.cuts), MemoryGuard()
        parts = [
            _likely_spans(encoded.cuts, windows, probabilities, proposed)
            for batch in length_batches(lengths, _BATCH_WORDS)
            for windows, (probabilities, proposed) in guard.run(encoded.span_probabilities, batch, lengths)
        ]
        first = np.concatenate([part.first for part in parts])
        stop = np.concatenate([part.stop for part in parts])
        order = np.lexsort((stop, first))
        return SpanScores(
            first[order],
            stop[order],
            np.concatenate([part.probabilities for part in parts])[order],
            np.concatenate([part.proposed for part in parts])[order],
        )


def _likely_spans(cuts: Ints, windows: Ints, probabilities: Tensor, proposed: Tensor) -> SpanScores:
    """Those of one batch, less any that run into its padding."""
    is_likely = (probabilities.sum(3) > _LEAST_PROBABILITY) | proposed
    row, token, more_tokens = is_likely.nonzero().cpu().numpy().T
    first = cuts[windows][row] + token
    stop = first + more_tokens + 1
    fits = stop <= cuts[windows + 1][row]
    return SpanScores(
        first[fits],
        stop[fits],
        probabilities[is_likely].cpu().numpy()[fits],
        proposed[is_likely].cpu().numpy()[fits],
    )
