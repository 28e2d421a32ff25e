"""The ranker (the paper's C), which picks the mentions among the candidates and gives their types."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path

from kpipe.scienceie.decoding import PredictedSpans, decode
from kpipe.scienceie.ranking.candidates import Candidates
from kpipe.scienceie.ranking.examples import LabelledCandidates
from kpipe.scienceie.ranking.features import features_of
from kpipe.scienceie.ranking.forests import Forest
from kpipe.scienceie.ranking.stacking import Stack
from kpipe.text.arrays import Floats

# What tuning tries. The earlier wins a tie.
_THRESHOLDS = (0.35, 0.3, 0.4, 0.25, 0.2)
_SHARES = (0.5, 1.0, 0.0)


@dataclass(frozen=True, kw_only=True)
class Decoding:
    """How the forests' predictions become mentions.

    Attributes:
        threshold: The score that a mention must pass.
        score_share: The forests' share of a candidate's score. The rest is the generator's probability.
        type_share: Their share in the choice of its type, likewise.
    """

    threshold: float
    score_share: float = 1.0
    type_share: float = 1.0


@dataclass(frozen=True, kw_only=True)
class Ranker:
    """A fitted ranker. Get one from `fit_ranker` or `load`.

    Attributes:
        types: The names of the mention types.
        sources: The sources of the candidates that it learned from, and must be given.
        groups: Its groups of features.
        decoding: Its threshold and shares.
        stack: Scores each candidate.
        type_forest: Gives each candidate's probability of each type.
    """

    types: Sequence[str]
    sources: Sequence[str]
    groups: Sequence[str]
    decoding: Decoding
    stack: Stack
    type_forest: Forest

    def predict(self, candidates: Candidates) -> PredictedSpans:
        """The candidates that are mentions, with their types and scores."""
        scores, type_scores = self._run_forests(candidates)
        return self._decode(candidates, scores, type_scores, self.decoding)

    def tuned(self, dev: LabelledCandidates) -> tuple["Ranker", float]:
        """A copy with the decoding that does best on dev, and its F1 without types plus that with them."""
        scores, type_scores = self._run_forests(dev.candidates)

        def quality(decoding: Decoding) -> float:
            figures = dev.score(self._decode(dev.candidates, scores, type_scores, decoding))
            return figures["identification_f1"] + figures["typed_f1"]

        choices = [
            Decoding(threshold=threshold, score_share=score_share, type_share=type_share)
            for threshold, score_share, type_share in product(_THRESHOLDS, _SHARES, _SHARES)
        ]
        best = max(choices, key=quality)
        return replace(self, decoding=best), quality(best)

    def _run_forests(self, candidates: Candidates) -> tuple[Floats, Floats]:
        features = features_of(candidates, self.groups)
        return self.stack.predict(features), self.type_forest.predict(features)

    def _decode(
        self, candidates: Candidates, scores: Floats, type_scores: Floats, decoding: Decoding
    ) -> PredictedSpans:
        by_type = candidates.phrase_probabilities
        generator_types = by_type / (by_type.sum(1, keepdims=True) + 1e-6)
        scores = _mix(scores, candidates.probabilities.sum(1), decoding.score_share)
        type_scores = _mix(type_scores, generator_types, decoding.type_share)
        return decode(candidates.spans, scores, type_scores, self.types, decoding.threshold)

    def save(self, folder: Path) -> None:
        """Write the forests and `ranker.json` into a folder that exists."""
        self.stack.save(folder)
        self.type_forest.save(folder / "types.safetensors")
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
        return cls(
            **settings, stack=Stack.load(folder), type_forest=Forest.load(folder / "types.safetensors")
        )


def _mix(of_forests: Floats, of_generator: Floats, forests_share: float) -> Floats:
    return forests_share * of_forests + (1 - forests_share) * of_generator
