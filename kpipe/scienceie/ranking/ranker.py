"""The ranker (the paper's C), which picks the mentions among the candidates and gives their types."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kpipe.scienceie.decoding import PredictedSpans, decode
from kpipe.scienceie.ranking.candidates import Candidates
from kpipe.scienceie.ranking.examples import LabelledCandidates
from kpipe.scienceie.ranking.features import features_of
from kpipe.scienceie.ranking.forests import Forest
from kpipe.scienceie.ranking.stacking import Stack
from kpipe.text.arrays import Floats


class Verdicts(NamedTuple):
    """What a model makes of each candidate."""

    scores: Floats  # how likely it is to be a mention
    type_shares: Floats  # if it is one, how likely each type is


@dataclass(frozen=True, kw_only=True)
class Decoding:
    """How predictions become mentions.

    Attributes:
        threshold: The score that a mention must pass.
        score_share: The forests' share of a candidate's score. The rest is the generator's probability.
        type_share: Their share in the choice of its type, likewise.
        type_weights: A factor for each type in that choice, above 1 for a rare one. By default, all are 1.
    """

    threshold: float
    score_share: float = 1.0
    type_share: float = 1.0
    type_weights: Sequence[float] | None = None


class Forests(NamedTuple):
    """The learned part of a ranker."""

    stack: Stack  # scores each candidate
    of_types: Forest  # gives its probability of each type


@dataclass(frozen=True, kw_only=True)
class Ranker:
    """A fitted ranker. Get one from `fit_ranker` or `load`.

    Attributes:
        types: The names of the mention types.
        sources: The sources of the candidates that it learned from, and must be given.
        groups: Its groups of features.
        decoding: Its threshold and shares.
        forests: None if it has no features, and goes by the generator's probabilities alone.
    """

    types: Sequence[str]
    sources: Sequence[str]
    groups: Sequence[str]
    decoding: Decoding
    forests: Forests | None

    def judge(self, candidates: Candidates) -> Verdicts:
        """How likely each candidate is to be a mention, and of which type."""
        return _mixed(*self._opinions(candidates), self.decoding)

    def choose(self, candidates: Candidates, verdicts: Verdicts) -> PredictedSpans:
        """The candidates that are mentions by these verdicts, with their types and scores."""
        type_scores = verdicts.type_shares * np.asarray(self.decoding.type_weights or 1)
        return decode(candidates.spans, verdicts.scores, type_scores, self.types, self.decoding.threshold)

    def predict(self, candidates: Candidates) -> PredictedSpans:
        """`judge`, and then `choose`."""
        return self.choose(candidates, self.judge(candidates))

    def tuned(self, dev: LabelledCandidates, choices: Iterable[Decoding]) -> tuple["Ranker", float]:
        """A copy with the first of the decodings that do best on dev, and how well that is.

        That is the sum of three F1 scores: without types, with them, and the mean of each type's own.
        """
        opinions = self._opinions(dev.candidates)

        def quality(ranker: Ranker) -> float:
            figures = dev.score(ranker.choose(dev.candidates, _mixed(*opinions, ranker.decoding)))
            of_types = [figures.get(f"{name}_f1", 0) for name in self.types]
            return figures["identification_f1"] + figures["typed_f1"] + sum(of_types) / len(of_types)

        best = max((replace(self, decoding=decoding) for decoding in choices), key=quality)
        return best, quality(best)

    def _opinions(self, candidates: Candidates) -> tuple[Verdicts, Verdicts]:
        """The forests' and the generator's."""
        of_generator = _of_generator(candidates)
        if self.forests is None:
            return of_generator, of_generator
        features = features_of(candidates, self.groups)
        of_forests = Verdicts(self.forests.stack.predict(features), self.forests.of_types.predict(features))
        return of_forests, of_generator

    def save(self, folder: Path) -> None:
        """Write any forests and `ranker.json` into a folder that exists."""
        if self.forests:
            self.forests.stack.save(folder)
            self.forests.of_types.save(folder / "types.safetensors")
        settings = {
            "types": self.types,
            "sources": self.sources,
            "groups": self.groups,
            "decoding": asdict(self.decoding),
        }
        (folder / "ranker.json").write_text(json.dumps(settings, indent=2))

    @classmethod
    def load(cls, folder: Path) -> "Ranker":
        """Read what `save` wrote."""
        settings = json.loads((folder / "ranker.json").read_bytes())
        settings["decoding"] = Decoding(**settings["decoding"])
        if not settings["groups"]:
            return cls(**settings, forests=None)
        return cls(**settings, forests=Forests(Stack.load(folder), Forest.load(folder / "types.safetensors")))


def _of_generator(candidates: Candidates) -> Verdicts:
    """A candidate's type goes by all the mentions of its phrase in the text."""
    by_type = candidates.phrase_probabilities
    return Verdicts(candidates.probabilities.sum(1), by_type / (by_type.sum(1, keepdims=True) + 1e-6))


def _mixed(of_forests: Verdicts, of_generator: Verdicts, decoding: Decoding) -> Verdicts:
    score_share, type_share = decoding.score_share, decoding.type_share
    return Verdicts(
        score_share * of_forests.scores + (1 - score_share) * of_generator.scores,
        type_share * of_forests.type_shares + (1 - type_share) * of_generator.type_shares,
    )
