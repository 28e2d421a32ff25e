"""Q, which accepts only the surest of G's proposals in unlabelled text, and grows stricter each round."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from kpipe.arrays import Bools, Floats
from kpipe.scienceie.brat import Passage, Span
from kpipe.scienceie.features import Candidates
from kpipe.scienceie.forests import Stack
from kpipe.scienceie.ranker import Examples, Labelled, without_rivals
from kpipe.scienceie.recipes import BETA, Q_THRESHOLD
from kpipe.scienceie.scoring import score
from kpipe.text.candidates import Spans

# The weight of a round's proposals, as negatives, against as many real ones. At full weight they
# would about halve every score, and leave Q nothing to accept.
_NEGATIVE_SHARE = 0.08


@dataclass(frozen=True)
class Identifier:
    """`real_votes` are the forests' on labelled candidates, which every update mixes in."""

    stack: Stack
    real_votes: Floats
    real_scores: Floats

    @classmethod
    def fit(cls, real: Examples, seed: int) -> "Identifier":
        everything = np.ones(len(real.types), np.bool_)
        stack = Stack.fit(
            real.features, real.types >= 0, real.weights, calibrating=everything, online=True, seed=seed
        )
        votes = stack.votes(real.features)
        return cls(stack, votes, stack.combine(votes))

    def filter(
        self,
        candidates: Candidates,
        passages: Sequence[Passage],
        groups: Sequence[str],
        types: Sequence[str],
        seed: int,
    ) -> tuple[list[Passage], Examples, "Identifier"]:
        """The passages with their accepted phrases, those as examples for C, and Q after this round."""
        features = candidates.features(groups)
        votes = self.stack.votes(features)
        kept, spans = self._accept(candidates, votes, types)
        kinds = candidates.probabilities[kept].argmax(1)
        examples = Examples(features[kept], kinds, BETA * self.stack.combine(votes[kept]))
        augmented = [replace(passage, spans=found) for passage, found in zip(passages, spans, strict=True)]
        return augmented, examples, self._stricter(votes[candidates.come_from("generator")], seed)

    def quality(self, dev: Labelled, groups: Sequence[str], types: Sequence[str]) -> dict[str, float]:
        _, spans = self._accept(dev.candidates, self.stack.votes(dev.candidates.features(groups)), types)
        scores = score(spans, [passage.spans for passage in dev.passages])
        return {f"q_{name}": scores[f"identification_{name}"] for name in ("precision", "recall")}

    def _accept(
        self, candidates: Candidates, votes: Floats, types: Sequence[str]
    ) -> tuple[Bools, list[tuple[Span, ...]]]:
        scores = self.stack.combine(votes) * candidates.come_from("generator")
        kept = without_rivals(candidates.spans, scores, Q_THRESHOLD)
        kinds = [types[i] for i in candidates.probabilities[kept].argmax(1)]
        spans = Spans(*(edges[kept] for edges in candidates.spans))
        return kept, candidates.analysis.in_characters(spans, kinds, scores[kept])

    def _stricter(self, proposed: Floats, seed: int) -> "Identifier":
        """The real rows hold Q to its present scores, so each round's negatives add to the last's."""
        weight = _NEGATIVE_SHARE * self.real_scores.sum() / max(self.stack.combine(proposed).sum(), 1)
        targets = np.append(self.stack.combine(self.real_votes), np.zeros(len(proposed)))
        weights = np.append(np.ones(len(self.real_votes)), np.full(len(proposed), min(weight, 1)))
        stack = self.stack.updated(np.concatenate([self.real_votes, proposed]), targets, weights, seed)
        return replace(self, stack=stack)

    def save(self, folder: Path) -> None:
        self.stack.save(folder)
        save_file(
            {"real_votes": self.real_votes, "real_scores": self.real_scores}, folder / "real.safetensors"
        )

    @classmethod
    def load(cls, folder: Path) -> "Identifier":
        return cls(Stack.load(folder), **load_file(folder / "real.safetensors"))
