"""The scores of two versions of a model, side by side."""

import re
from typing import NamedTuple

from kpipe.storage.artifacts import Artifact
from kpipe.storage.store import Store

_HEADLINE = re.compile(r"f1@\d+|(keyword|identification|typed)_f1")


class ScorePair(NamedTuple):
    """A figure of the old model and of the new. `is_same_data` is False if its dataset's file has changed."""

    dataset: str
    metric: str
    old: float | None
    new: float | None
    is_same_data: bool


def paired_scores(store: Store, old: Artifact, new: Artifact) -> list[ScorePair]:
    """The F1 scores that either model has: from its latest evaluations, and then from its training."""
    before, after = _scores(store, old), _scores(store, new)
    pairs = []
    for key in {**after, **before}:
        (old_value, old_data), (new_value, new_data) = (
            each.get(key, (None, None)) for each in (before, after)
        )
        pairs.append(
            ScorePair(*key, old_value, new_value, None in (old_data, new_data) or old_data == new_data)
        )
    return pairs


def made_from(build: Artifact, models: list[Artifact]) -> Artifact | None:
    """The last of the models that was trained on this build."""
    return next((model for model in reversed(models) if build in model.inputs), None)


def _scores(store: Store, model: Artifact) -> dict[tuple[str, str], tuple[float, str | None]]:
    """By dataset and metric: the value, and for an evaluation, the id of the file that it read."""
    evaluations = [
        each for each in store.artifacts("evaluation") if each.has_manifest() and model in each.inputs
    ]
    scores = {}
    for artifact in [*sorted(evaluations, key=lambda each: each.manifest.created_at), model]:
        data = None if artifact == model else artifact.inputs[0].key
        for figure in artifact.manifest.metrics:
            if figure.step is None and _HEADLINE.fullmatch(figure.metric):
                scores[figure.dataset, figure.metric] = figure.value, data
    return scores
