"""The identifier (the paper's Q), which accepts the generator's surest proposals in unlabelled text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file

from kpipe.scienceie.data.brat import Passage
from kpipe.scienceie.decoding import PredictedSpans, decode
from kpipe.scienceie.ranking.candidates import Candidates
from kpipe.scienceie.ranking.examples import Examples, LabelledCandidates
from kpipe.scienceie.ranking.features import features_of
from kpipe.scienceie.ranking.stacking import Stack
from kpipe.text.arrays import Floats

_THRESHOLD = 0.5  # the paper's α for Q
_ACCEPTED_WEIGHT = 0.5  # the paper's β: times its score, the weight of an accepted phrase in the ranker
# The weight of a round's proposals, as negatives, against as many gold ones. At full weight they
# would about halve every score, and leave nothing to accept.
_NEGATIVE_SHARE = 0.08


class Filtered(NamedTuple):
    """What `Identifier.filter` makes of some unlabelled text."""

    passages: list[Passage]  # with the accepted phrases as their spans, for the generator to learn from
    examples: Examples  # the same phrases, for the ranker to learn from
    identifier: "Identifier"  # made stricter, for the next round


@dataclass(frozen=True)
class Identifier:
    """A model like the ranker's with a higher threshold, which grows stricter in each round.

    Attributes:
        stack: Scores each candidate.
        real_votes: The forests' votes on the annotated candidates, which every update mixes in.
        n_expected: The sum of their scores before any round: how many mentions it saw among them.
    """

    stack: Stack
    real_votes: Floats
    n_expected: Floats

    @classmethod
    def fit(cls, gold: Examples, seed: int) -> "Identifier":
        """Fit it to annotated candidates."""
        every_row = np.ones(len(gold.types), np.bool_)
        stack = Stack.fit(
            gold.features, gold.is_mention, gold.weights, for_layer=every_row, by_sgd=True, seed=seed
        )
        votes = stack.votes(gold.features)
        return cls(stack, votes, stack.combine(votes).sum(keepdims=True))

    def filter(
        self,
        candidates: Candidates,
        passages: Sequence[Passage],
        groups: Sequence[str],
        types: Sequence[str],
        seed: int,
    ) -> Filtered:
        """Accept the surest of the generator's proposals, then learn from all of them as negatives.

        Args:
            candidates: Those in the passages.
            passages: Unlabelled text.
            groups: The groups of features that it was fitted on.
            types: The names of the mention types.
            seed: Decides the order of the update.
        """
        features = features_of(candidates, groups)
        votes = self.stack.votes(features)
        accepted = self._accept(candidates, votes, types)
        type_ids = candidates.probabilities[accepted.rows].argmax(1)
        by_passage = zip(passages, accepted.in_characters(candidates.analysis), strict=True)
        return Filtered(
            passages=[replace(passage, spans=spans) for passage, spans in by_passage],
            examples=Examples(features[accepted.rows], type_ids, _ACCEPTED_WEIGHT * accepted.scores),
            identifier=self._stricter(votes[candidates.come_from("generator")], seed),
        )

    def quality(
        self, dev: LabelledCandidates, groups: Sequence[str], types: Sequence[str]
    ) -> dict[str, float]:
        """Score the phrases that it would accept in `dev`. `groups` and `types` are as for `filter`.

        Returns:
            `q_precision` and `q_recall`, for which a phrase's type does not matter.
        """
        votes = self.stack.votes(features_of(dev.candidates, groups))
        scores = dev.score(self._accept(dev.candidates, votes, types))
        return {f"q_{name}": scores[f"identification_{name}"] for name in ("precision", "recall")}

    def _accept(self, candidates: Candidates, votes: Floats, types: Sequence[str]) -> PredictedSpans:
        scores = np.where(candidates.come_from("generator"), self.stack.combine(votes), 0)
        return decode(candidates.spans, scores, candidates.probabilities, types, _THRESHOLD)

    def _stricter(self, proposed: Floats, seed: int) -> "Identifier":
        """The annotated rows hold it to its present scores, so each round's negatives add to the last's."""
        weight = _NEGATIVE_SHARE * self.n_expected[0] / max(self.stack.combine(proposed).sum(), 1)
        targets = np.append(self.stack.combine(self.real_votes), np.zeros(len(proposed)))
        weights = np.append(np.ones(len(self.real_votes)), np.full(len(proposed), min(weight, 1)))
        stack = self.stack.updated(np.concatenate([self.real_votes, proposed]), targets, weights, seed)
        return replace(self, stack=stack)

    def save(self, folder: Path) -> None:
        """Write its files into a folder that exists."""
        self.stack.save(folder)
        save_file({"real_votes": self.real_votes, "n_expected": self.n_expected}, folder / "real.safetensors")

    @classmethod
    def load(cls, folder: Path) -> "Identifier":
        """Read what `save` wrote."""
        return cls(Stack.load(folder), **load_file(folder / "real.safetensors"))
