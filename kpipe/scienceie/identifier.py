"""Q, which accepts only the surest of G's proposals in unlabelled text, and grows stricter each round."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from kpipe.scienceie.brat import Passage
from kpipe.scienceie.candidates import Candidates
from kpipe.scienceie.decoding import Found, decode
from kpipe.scienceie.features import features_of
from kpipe.scienceie.forests import Stack
from kpipe.scienceie.ranker import Examples, Labelled
from kpipe.scienceie.recipes import BETA, Q_THRESHOLD
from kpipe.scienceie.scoring import score
from kpipe.text.arrays import Floats

# The weight of a round's proposals, as negatives, against as many real ones. At full weight they
# would about halve every score, and leave Q nothing to accept.
_NEGATIVE_SHARE = 0.08


@dataclass(frozen=True)
class Identifier:
    """`real_votes` are the forests' on labelled candidates, which every update mixes in.

    `n_expected` is the sum of their scores before any round: how many keyphrases Q saw among them.
    """

    stack: Stack
    real_votes: Floats
    n_expected: Floats

    @classmethod
    def fit(cls, real: Examples, seed: int) -> "Identifier":
        everything = np.ones(len(real.types), np.bool_)
        stack = Stack.fit(
            real.features, real.types >= 0, real.weights, calibrating=everything, online=True, seed=seed
        )
        votes = stack.votes(real.features)
        return cls(stack, votes, stack.combine(votes).sum(keepdims=True))

    def filter(
        self,
        candidates: Candidates,
        passages: Sequence[Passage],
        groups: Sequence[str],
        types: Sequence[str],
        seed: int,
    ) -> tuple[list[Passage], Examples, "Identifier"]:
        """The passages with their accepted phrases, those as examples for C, and Q after this round."""
        features = features_of(candidates, groups)
        votes = self.stack.votes(features)
        found = self._accept(candidates, votes, types)
        kinds = candidates.probabilities[found.rows].argmax(1)
        examples = Examples(features[found.rows], kinds, BETA * found.scores)
        spans = candidates.analysis.in_characters(found)
        augmented = [replace(passage, spans=own) for passage, own in zip(passages, spans, strict=True)]
        return augmented, examples, self._stricter(votes[candidates.come_from("generator")], seed)

    def quality(self, dev: Labelled, groups: Sequence[str], types: Sequence[str]) -> dict[str, float]:
        found = self._accept(dev.candidates, self.stack.votes(features_of(dev.candidates, groups)), types)
        scores = score(
            dev.candidates.analysis.in_characters(found), [passage.spans for passage in dev.passages]
        )
        return {f"q_{name}": scores[f"identification_{name}"] for name in ("precision", "recall")}

    def _accept(self, candidates: Candidates, votes: Floats, types: Sequence[str]) -> Found:
        scores = self.stack.combine(votes) * candidates.come_from("generator")
        return decode(candidates.spans, scores, candidates.probabilities, types, Q_THRESHOLD)

    def _stricter(self, proposed: Floats, seed: int) -> "Identifier":
        """The real rows hold Q to its present scores, so each round's negatives add to the last's."""
        weight = _NEGATIVE_SHARE * self.n_expected[0] / max(self.stack.combine(proposed).sum(), 1)
        targets = np.append(self.stack.combine(self.real_votes), np.zeros(len(proposed)))
        weights = np.append(np.ones(len(self.real_votes)), np.full(len(proposed), min(weight, 1)))
        stack = self.stack.updated(np.concatenate([self.real_votes, proposed]), targets, weights, seed)
        return replace(self, stack=stack)

    def save(self, folder: Path) -> None:
        self.stack.save(folder)
        save_file({"real_votes": self.real_votes, "n_expected": self.n_expected}, folder / "real.safetensors")

    @classmethod
    def load(cls, folder: Path) -> "Identifier":
        return cls(Stack.load(folder), **load_file(folder / "real.safetensors"))
