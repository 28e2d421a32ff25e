"""Fitting the ranker."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from kpipe.scienceie.data.corpus import Corpus
from kpipe.scienceie.ranking.examples import Examples, LabelledCandidates
from kpipe.scienceie.ranking.forests import fit_type_forest
from kpipe.scienceie.ranking.ranker import Decoding, Forests, Ranker
from kpipe.scienceie.ranking.stacking import Stack
from kpipe.scienceie.recipes import RankerSettings
from kpipe.text.arrays import Bools, Floats

# `salience` costs a second encoder at every use, so it must add this much to `Ranker.tuned`'s quality.
_LEAST_GAIN = 0.015
# What tuning tries. The earlier wins a tie.
_THRESHOLDS = (0.35, 0.3, 0.4, 0.25, 0.2)
_SHARES = (0.5, 1.0, 0.0)
_RARITY_POWERS = (0.0, 0.4)  # a type's weight is how many times rarer it is than the commonest, to this power


def fit_ranker(
    held_out: Sequence[LabelledCandidates],
    accepted: Sequence[Examples],
    dev: LabelledCandidates,
    corpus: Corpus,
    settings: RankerSettings,
    seed: int,
) -> Ranker:
    """Fit the ranker, and tune it on dev if the settings fix no threshold.

    Args:
        held_out: Each fold's candidates, from the generator that had not learned from that fold.
        accepted: Each round's accepted phrases, with the features of `settings.groups`.
        dev: The dev split's candidates.
        corpus: Gives the mention types, and how common each is.
        settings: The sources, features and threshold.
        seed: Decides the forests.
    """

    def fit_forests(groups: Sequence[str]) -> Forests:
        gold = Examples.of(held_out, groups, corpus.types)
        is_mention, n_types = gold.is_mention, len(corpus.types)
        return Forests(
            _fit_stack(gold, accepted, settings.resampler, seed),
            fit_type_forest(gold.features[is_mention], gold.types[is_mention], n_types, seed),
        )

    def fit(groups: Sequence[str]) -> Ranker:
        return Ranker(
            types=corpus.types,
            sources=settings.sources,
            groups=groups,
            decoding=Decoding(threshold=settings.threshold or 0),
            forests=fit_forests(groups) if groups else None,
        )

    if settings.threshold:
        return fit(settings.groups)
    choices = _decodings(corpus, _SHARES if settings.groups else [0.0])
    lean, lean_quality = fit([group for group in settings.groups if group != "salience"]).tuned(dev, choices)
    if "salience" not in settings.groups:
        return lean
    full, full_quality = fit(settings.groups).tuned(dev, choices)
    return full if full_quality > lean_quality + _LEAST_GAIN else lean


def _decodings(corpus: Corpus, shares: Sequence[float]) -> list[Decoding]:
    """Without weights, a type that is rare and hard to tell, as ScienceIE's Task is, is seldom chosen."""
    counts = np.array(corpus.type_counts)
    weightings = [((counts.max() / counts) ** power).round(2).tolist() for power in _RARITY_POWERS]
    return [
        Decoding(threshold=threshold, score_share=score_share, type_share=type_share, type_weights=weights)
        for threshold, score_share, type_share, weights in product(_THRESHOLDS, shares, shares, weightings)
    ]


def _fit_stack(gold: Examples, accepted: Sequence[Examples], resampler: str | None, seed: int) -> Stack:
    """The forests learn from all the examples, and the linear layer from the gold ones."""
    parts = [gold, *accepted]
    features = np.concatenate([part.features for part in parts])
    labels = np.concatenate([part.is_mention for part in parts])
    weights = np.concatenate([part.weights for part in parts])
    for_layer = np.arange(len(labels)) < len(gold.types)
    if resampler:
        features, labels = _resample(resampler, features, labels, seed)
        weights, for_layer = np.ones(len(labels)), np.ones(len(labels), np.bool_)
    return Stack.fit(features, labels, weights, for_layer=for_layer, by_sgd=False, seed=seed)


def _resample(name: str, features: Floats, labels: Bools, seed: int) -> tuple[Floats, Bools]:
    """Balance the classes as in the paper's Table 3. Rows are compared by distance, so columns are scaled."""
    from imblearn.combine import SMOTEENN
    from imblearn.over_sampling import SMOTE
    from imblearn.under_sampling import AllKNN, TomekLinks

    resamplers = {
        "AllKNN": AllKNN(),
        "TomekLinks": TomekLinks(),
        "SMOTE": SMOTE(random_state=seed),
        "SMOTEENN": SMOTEENN(random_state=seed),
    }
    scale = features.std(0) + 1e-6
    resampled, labels = resamplers[name].fit_resample(features / scale, labels)
    return (resampled * scale).astype(np.float32), labels
