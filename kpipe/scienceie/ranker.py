"""C, which picks the keyphrases among the candidates, and the classifier that gives their types."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kpipe.scienceie.brat import Passage, Span
from kpipe.scienceie.candidates import Candidates
from kpipe.scienceie.decoding import Found, decode
from kpipe.scienceie.features import features_of
from kpipe.scienceie.forests import Forest, Stack, fit_types
from kpipe.scienceie.recipes import RankerSettings
from kpipe.scienceie.scoring import score
from kpipe.text.arrays import Bools, Floats, Ints

_LEAST_GAIN = 0.01  # in the two F1 scores together


class Labelled(NamedTuple):
    candidates: Candidates
    passages: Sequence[Passage]


class Examples(NamedTuple):
    features: Floats
    types: Ints  # -1 for a candidate that is no keyphrase
    weights: Floats

    @classmethod
    def of(cls, labelled: Sequence[Labelled], groups: Sequence[str], types: Sequence[str]) -> "Examples":
        gold = np.concatenate(
            [found.types_in(found.analysis.targets(passages, types)) for found, passages in labelled]
        )
        return cls(
            np.concatenate([features_of(found, groups) for found, _ in labelled]), gold, np.ones(len(gold))
        )


@dataclass(frozen=True, kw_only=True)
class Decoding:
    """The shares are those of the forests; the rest is G's own belief."""

    threshold: float
    score_share: float = 1.0
    type_share: float = 1.0


@dataclass(frozen=True, kw_only=True)
class Ranker:
    types: Sequence[str]
    sources: Sequence[str]
    groups: Sequence[str]
    decoding: Decoding
    stack: Stack
    type_forest: Forest

    def find(self, candidates: Candidates) -> Found:
        return self._decode(candidates, *self._judge(candidates), self.decoding)

    def predict(self, candidates: Candidates) -> list[tuple[Span, ...]]:
        return candidates.analysis.in_characters(self.find(candidates))

    def tuned(self, dev: Labelled) -> tuple["Ranker", float]:
        """With the decoding that scores best on dev, and that score."""
        judged, gold = self._judge(dev.candidates), [passage.spans for passage in dev.passages]

        def quality(decoding: Decoding) -> float:
            scores = score(
                dev.candidates.analysis.in_characters(self._decode(dev.candidates, *judged, decoding)), gold
            )
            return scores["identification_f1"] + scores["typed_f1"]

        shares = (0.5, 1.0, 0.0)
        grid = product((0.35, 0.3, 0.4, 0.25, 0.2), shares, shares)
        best = max((Decoding(threshold=a, score_share=b, type_share=c) for a, b, c in grid), key=quality)
        return replace(self, decoding=best), quality(best)

    def _judge(self, candidates: Candidates) -> tuple[Floats, Floats]:
        features = features_of(candidates, self.groups)
        return self.stack.combine(self.stack.votes(features)), self.type_forest.predict(features)

    def _decode(self, candidates: Candidates, scores: Floats, kinds: Floats, decoding: Decoding) -> Found:
        believed = candidates.shared_probabilities
        believed = believed / (believed.sum(1, keepdims=True) + 1e-6)
        scores = decoding.score_share * scores + (1 - decoding.score_share) * candidates.probabilities.sum(1)
        kinds = decoding.type_share * kinds + (1 - decoding.type_share) * believed
        return decode(candidates.spans, scores, kinds, self.types, decoding.threshold)

    def save(self, folder: Path) -> None:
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
        settings = json.loads((folder / "ranker.json").read_bytes())
        settings["decoding"] = Decoding(**settings["decoding"])
        return cls(
            **settings, stack=Stack.load(folder), type_forest=Forest.load(folder / "types.safetensors")
        )


def fit_ranker(
    held_out: Sequence[Labelled],
    accepted: Sequence[Examples],
    dev: Labelled,
    types: Sequence[str],
    settings: RankerSettings,
    seed: int,
) -> Ranker:
    """From candidates that G found in text it had not learned from, and any accepted phrases."""

    def fit(groups: Sequence[str]) -> Ranker:
        real = Examples.of(held_out, groups, types)
        width = real.features.shape[1]
        extra = [examples._replace(features=examples.features[:, :width]) for examples in accepted]
        features, kinds, weights = map(np.concatenate, zip(real, *extra, strict=True))
        labels, is_real = kinds >= 0, np.arange(len(kinds)) < len(real.types)
        if settings.resampler:
            features, labels = _resample(settings.resampler, features, labels, seed)
            weights, is_real = np.ones(len(labels)), np.ones(len(labels), np.bool_)
        is_gold = real.types >= 0
        return Ranker(
            types=types,
            sources=settings.sources,
            groups=groups,
            decoding=Decoding(threshold=settings.threshold or 0),
            stack=Stack.fit(features, labels, weights, calibrating=is_real, online=False, seed=seed),
            type_forest=fit_types(real.features[is_gold], real.types[is_gold], len(types), seed),
        )

    if settings.threshold:
        return fit(settings.groups)
    # The last group costs a second encoder at every use, so it must earn its place on dev.
    (lean, without), (full, with_it) = (
        fit(groups).tuned(dev) for groups in (settings.groups[:-1], settings.groups)
    )
    return full if with_it > without + _LEAST_GAIN else lean


def _resample(name: str, features: Floats, labels: Bools, seed: int) -> tuple[Floats, Bools]:
    """Table 3's ways of balancing the classes. They compare rows by distance, so columns are scaled."""
    from imblearn import combine, over_sampling, under_sampling

    resampler = next(
        getattr(module, name) for module in (combine, over_sampling, under_sampling) if hasattr(module, name)
    )()
    if "random_state" in resampler.get_params():
        resampler.set_params(random_state=seed)
    scale = features.std(0) + 1e-6
    resampled, labels = resampler.fit_resample(features / scale, labels)
    return (resampled * scale).astype(np.float32), labels
