"""Precision, recall and F1 of the top k phrases, by the protocol of SIFRank and PromptRank.

Phrases are lower-cased and stemmed, and repeats dropped, before the top k are taken. Hits,
predictions and gold phrases are pooled over the texts. Gold phrases absent from the text count.
"""

from collections.abc import Sequence

import numpy as np

from kpipe.languages import ENGLISH, Language
from kpipe.metrics.records import Metric, bootstrap, precision_recall_f1
from kpipe.text.arrays import Ints
from kpipe.text.stems import stem_phrases

CUTOFFS = (5, 10, 15)
N_PREDICTIONS = 2 * max(CUTOFFS)  # enough to fill the top k once repeats are dropped


def scores_at_k(
    dataset: str,
    predicted: Sequence[list[str]],
    gold: Sequence[list[str]],
    languages: Sequence[Language] | None = None,
) -> list[Metric]:
    """Precision, recall and F1 at each of the `CUTOFFS`, named as in `f1@10`, with 95% intervals.

    Args:
        dataset: The name to record them under.
        predicted: For each text, a model's phrases, best first.
        gold: For each text, its gold keyphrases.
        languages: For each text, whose stemmer compares its phrases. By default, English.
    """
    stems, metrics = _stems(predicted, gold, languages), []
    for k in CUTOFFS:
        counts = np.array([_counts(ranking[:k], gold_set) for ranking, gold_set in stems])
        resampled = precision_recall_f1(*bootstrap(counts).T)
        for name, value in precision_recall_f1(*counts.sum(0)).items():
            metrics.append(Metric.within(dataset, f"{name}@{k}", value, resampled[name]))
    return metrics


def f1_of_all(
    predicted: Sequence[list[str]],
    gold: Sequence[list[str]],
    k: int | None = None,
    languages: Sequence[Language] | None = None,
) -> float:
    """The F1 of all the predicted phrases as a set, or with `k`, of each text's first k."""
    return float(precision_recall_f1(*counts_at_k(predicted, gold, k, languages).sum(0))["f1"])


def counts_at_k(
    predicted: Sequence[list[str]],
    gold: Sequence[list[str]],
    k: int | None,
    languages: Sequence[Language] | None = None,
) -> Ints:
    """A row for each text: its hits among the first k phrases, how many those are, and its gold phrases."""
    return np.array([_counts(said[:k], true) for said, true in _stems(predicted, gold, languages)])


def _stems(
    predicted: Sequence[list[str]], gold: Sequence[list[str]], languages: Sequence[Language] | None
) -> list[tuple[list[str], set[str]]]:
    """For each text, the distinct stems of its predicted phrases, in order, and those of its gold."""
    return [
        (_distinct_stems(said, language), set(_distinct_stems(true, language)))
        for said, true, language in zip(predicted, gold, languages or [ENGLISH] * len(gold), strict=True)
    ]


def _counts(predicted: list[str], gold: set[str]) -> tuple[int, int, int]:
    """The number of hits, of predictions and of gold phrases."""
    return len(gold.intersection(predicted)), len(predicted), len(gold)


def _distinct_stems(phrases: list[str], language: Language) -> list[str]:
    return list(dict.fromkeys(stem_phrases(phrases, language, split_hyphens=False)))
