"""What the ranker and the identifier learn from, and are scored on."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file

from kpipe.scienceie.data.brat import Passage
from kpipe.scienceie.decoding import PredictedSpans
from kpipe.scienceie.ranking.candidates import NO_TYPE, Candidates
from kpipe.scienceie.ranking.features import features_of
from kpipe.scienceie.scoring import score
from kpipe.text.arrays import Bools, Floats, Ints


class LabelledCandidates(NamedTuple):
    """The candidates in annotated passages, and those passages."""

    candidates: Candidates
    passages: Sequence[Passage]

    def gold_types(self, types: Sequence[str]) -> Ints:
        """Each candidate's type as its place in `types`, or `NO_TYPE`."""
        return self.candidates.types_in(self.candidates.analysis.targets(self.passages, types))

    def score(self, chosen: PredictedSpans) -> dict[str, float]:
        """The official scores of a choice among the candidates."""
        gold = [passage.spans for passage in self.passages]
        return score(chosen.in_characters(self.candidates.analysis), gold)


class Examples(NamedTuple):
    """Rows for forests to learn from: a candidate's features, its type number or `NO_TYPE`, its weight."""

    features: Floats
    types: Ints
    weights: Floats

    @classmethod
    def of(
        cls, labelled: Sequence[LabelledCandidates], groups: Sequence[str], types: Sequence[str]
    ) -> "Examples":
        """An example of full weight for every candidate.

        Args:
            labelled: The candidates, with their annotated passages.
            groups: The names of the groups of features.
            types: The names of the mention types, in the order of their numbers.
        """
        features = np.concatenate([features_of(part.candidates, groups) for part in labelled])
        gold = np.concatenate([part.gold_types(types) for part in labelled])
        return cls(features, gold, np.ones(len(gold)))

    @property
    def is_mention(self) -> Bools:
        """Which examples are positive."""
        is_mention: Bools = self.types != NO_TYPE
        return is_mention

    def save(self, path: Path) -> None:
        """Write one safetensors file."""
        save_file(self._asdict(), path)

    @classmethod
    def load(cls, path: Path) -> "Examples":
        """Read what `save` wrote."""
        return cls(**load_file(path))
