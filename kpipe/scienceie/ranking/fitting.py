"""Fitting the ranker."""

from collections.abc import Sequence

import numpy as np

from kpipe.scienceie.ranking.examples import Examples, LabelledCandidates
from kpipe.scienceie.ranking.forests import fit_type_forest
from kpipe.scienceie.ranking.ranker import Decoding, Ranker
from kpipe.scienceie.ranking.stacking import Stack
from kpipe.scienceie.recipes import RankerSettings
from kpipe.text.arrays import Bools, Floats

# `salience` costs a second encoder at every use, so it must add this much to the sum of dev's two F1 scores.
_LEAST_GAIN = 0.01


def fit_ranker(
    held_out: Sequence[LabelledCandidates],
    accepted: Sequence[Examples],
    dev: LabelledCandidates,
    types: Sequence[str],
    settings: RankerSettings,
    seed: int,
) -> Ranker:
    """Fit the ranker, and tune it on dev if the settings fix no threshold.

    Args:
        held_out: Each fold's candidates, from the generator that had not learned from that fold.
        accepted: Each round's accepted phrases, with the features of `settings.groups`.
        dev: The dev split's candidates.
        types: The names of the mention types.
        settings: The sources, features and threshold.
        seed: Decides the forests.
    """

    def fit(groups: Sequence[str]) -> Ranker:
        gold = Examples.of(held_out, groups, types)
        is_mention = gold.is_mention
        return Ranker(
            types=types,
            sources=settings.sources,
            groups=groups,
            decoding=Decoding(threshold=settings.threshold or 0),
            stack=_fit_stack(gold, accepted, settings.resampler, seed),
            type_forest=fit_type_forest(gold.features[is_mention], gold.types[is_mention], len(types), seed),
        )

    if settings.threshold:
        return fit(settings.groups)
    lean, lean_quality = fit([group for group in settings.groups if group != "salience"]).tuned(dev)
    full, full_quality = fit(settings.groups).tuned(dev)
    return full if full_quality > lean_quality + _LEAST_GAIN else lean


def _fit_stack(gold: Examples, accepted: Sequence[Examples], resampler: str | None, seed: int) -> Stack:
    """The forests learn from all the examples, and the linear layer from the gold ones."""
    parts = [gold, *accepted]
    n_gold, n_columns = gold.features.shape  # the accepted phrases may have `salience` as a last column
    features = np.concatenate([part.features[:, :n_columns] for part in parts])
    labels = np.concatenate([part.is_mention for part in parts])
    weights = np.concatenate([part.weights for part in parts])
    for_layer = np.arange(len(labels)) < n_gold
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
