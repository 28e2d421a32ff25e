"""G, the neural candidate generator: what its two networks share, and how either is trained and run."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch import Tensor, nn

from kpipe.encoding.hardware import Hardware, MemoryGuard
from kpipe.extraction.candidates import Spans
from kpipe.scienceie.analysis import Analysis, Targets
from kpipe.scienceie.brat import Passage
from kpipe.scienceie.decoding import decode
from kpipe.scienceie.scoring import score
from kpipe.text.arrays import Bools, Floats, Ints
from kpipe.text.windows import length_batches
from kpipe.training.loop import Scores, train
from kpipe.training.schedule import Schedule

MAX_SPAN_WORDS = 24
_LEAST_PROBABILITY = 0.002  # a span below it is not worth keeping a figure for
_LIKELY_ABOVE = 0.35
_READING_WORDS = 2000


@dataclass(frozen=True)
class Beliefs:
    """G's probability of each type for every span that it does not rule out, in order."""

    first: Ints
    stop: Ints
    probabilities: Floats
    proposed: Bools

    def save(self, path: Path) -> None:
        save_file({name: np.ascontiguousarray(values) for name, values in vars(self).items()}, path)

    @classmethod
    def load(cls, path: Path) -> "Beliefs":
        return cls(**load_file(path))


class Reading(ABC):
    """One network's view of an analysis, cut into windows at `cuts`."""

    cuts: Ints

    @abstractmethod
    def loss(self, windows: Ints, targets: Targets) -> Tensor:
        """The mean loss a word. In partial text, what no span covers is unknown."""

    @abstractmethod
    def spans(self, windows: Ints) -> tuple[Tensor, Tensor]:
        """Probabilities as (window, first word, words - 1, type), and which spans G proposes."""

    def padded(self, windows: Ints) -> tuple[Ints, Ints]:
        """Each window's word numbers, its last one repeated to fill the row, and its length."""
        starts, stops = self.cuts[windows], self.cuts[windows + 1]
        rows = starts[:, None] + np.arange((stops - starts).max())
        return np.minimum(rows, stops[:, None] - 1), stops - starts

    def within(self, window: int, targets: Targets) -> list[tuple[int, int, int, float]]:
        """The window's target spans: first word and stop from its start, type and weight."""
        start, stop = self.cuts[window : window + 2]
        found = np.arange(*np.searchsorted(targets.spans.first, [start, stop]))
        found = found[targets.spans.stop[found] <= stop]
        places = (edges[found] - start for edges in targets.spans)
        return list(zip(*places, targets.types[found], targets.weights[found], strict=True))


class CandidateTagger(nn.Module, ABC):
    hardware: Hardware

    @abstractmethod
    def read(self, analysis: Analysis) -> Reading: ...

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    def to_hardware(self, hardware: Hardware) -> None:
        self.hardware = hardware
        self.to(hardware.device).eval()

    def tensor(self, array: Ints | Floats | Bools) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.hardware.device)

    @torch.no_grad()
    def believe(self, analysis: Analysis, reading: Reading | None = None) -> Beliefs:
        reading = reading or self.read(analysis)
        lengths, guard, parts = np.diff(reading.cuts), MemoryGuard(), []
        for batch in length_batches(lengths, _READING_WORDS):
            for windows, (probabilities, proposed) in guard.run(reading.spans, batch, lengths):
                kept = (probabilities.sum(3) > _LEAST_PROBABILITY) | proposed
                row, word, extra = kept.nonzero().cpu().numpy().T
                first, inside = reading.cuts[windows][row] + word, word + extra < lengths[windows][row]
                columns = (
                    first,
                    first + extra + 1,
                    probabilities[kept].cpu().numpy(),
                    proposed[kept].cpu().numpy(),
                )
                parts.append([column[inside] for column in columns])
        joined = [np.concatenate(column) for column in zip(*parts, strict=True)]
        order = np.lexsort((joined[1], joined[0]))
        return Beliefs(*(column[order] for column in joined))


def teach(
    generator: CandidateTagger,
    training: tuple[Analysis, Sequence[Passage]],
    dev: tuple[Analysis, Sequence[Passage]],
    types: Sequence[str],
    schedule: Schedule,
    checkpoint: Path,
) -> list[Scores]:
    """Train G, and keep the epoch whose own likeliest spans score best on dev."""
    reading, targets = generator.read(training[0]), training[0].targets(training[1], types)
    dev_reading = generator.read(dev[0])
    # A window of partial text with no span in it has nothing to teach.
    has_span = np.diff(np.searchsorted(targets.spans.first, reading.cuts)) > 0
    useful = np.flatnonzero(has_span | ~targets.is_partial[reading.cuts[:-1]])

    def validate() -> Scores:
        beliefs = generator.believe(dev[0], dev_reading)
        spans, kinds = Spans(beliefs.first, beliefs.stop), beliefs.probabilities
        said = dev[0].in_characters(decode(spans, kinds.sum(1), kinds, types, _LIKELY_ABOVE))
        scores = score(said, [passage.spans for passage in dev[1]])
        figures = {name: scores[name] for name in ("identification_f1", "typed_f1")}
        return {"score": sum(figures.values()), **figures}

    return train(
        generator,
        name="G",
        lengths=np.diff(reading.cuts)[useful],
        loss=lambda batch: reading.loss(useful[batch], targets),
        validate=validate,
        schedule=schedule,
        checkpoint=checkpoint,
    )
