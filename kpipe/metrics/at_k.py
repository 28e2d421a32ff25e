"""Precision, recall and F1 of the top k phrases, by the protocol of SIFRank and PromptRank.

Phrases are lower-cased and Porter-stemmed, and repeats dropped, before the top k are taken. Hits,
predictions and gold phrases are pooled over the texts. Gold phrases absent from the text count.
"""

from collections.abc import Sequence

import numpy as np

from kpipe.metrics.records import Metric, bootstrap, precision_recall_f1
from kpipe.text.stems import stem_phrases

CUTOFFS = (5, 10, 15)
N_PREDICTIONS = 2 * max(CUTOFFS)  # enough to fill the top k once repeats are dropped


def scores_at_k(dataset: str, predicted: Sequence[list[str]], gold: Sequence[list[str]]) -> list[Metric]:
    pairs = [(_distinct(said), set(_distinct(true))) for said, true in zip(predicted, gold, strict=True)]
    metrics = []
    for k in CUTOFFS:
        counts = np.array(
            [(len(true.intersection(said[:k])), len(said[:k]), len(true)) for said, true in pairs]
        )
        resampled = precision_recall_f1(*bootstrap(counts).T)
        for name, value in precision_recall_f1(*counts.sum(0)).items():
            metrics.append(Metric.within(dataset, f"{name}@{k}", value, resampled[name]))
    return metrics


def _distinct(phrases: list[str]) -> list[str]:
    return list(dict.fromkeys(stem_phrases(phrases, split_hyphens=False)))
