"""Telling whether a new model is clearly worse than an old one, and not just unlucky in its test texts."""

import math
from dataclasses import dataclass

import numpy as np

from kpipe.metrics.records import precision_recall_f1
from kpipe.text.arrays import Ints

MIN_DROP = 0.02  # of F1: a smaller one does not matter, however sure it is
MAX_P_VALUE = 0.025  # one-sided, as at the lower end of a 95% interval
MIN_TEXTS = math.ceil(-math.log2(MAX_P_VALUE))  # with fewer, losing on every text may still be chance
PHRASES_PER_TEXT = 5  # the phrases of one text are not independent, so it counts as no more than these
_N_SHUFFLES = 10_000


@dataclass(frozen=True)
class Comparison:
    """Two models' F1. `p_value` is how often chance alone would put the new one so far behind."""

    old: float
    new: float
    p_value: float

    @property
    def is_clearly_worse(self) -> bool:
        """Whether the new model's loss is both large enough to matter, and beyond chance."""
        return self.old - self.new >= MIN_DROP and self.p_value < MAX_P_VALUE


def compare_paired(old: Ints, new: Ints) -> Comparison:
    """Compare two models on the same texts, by a randomisation test.

    If the models were alike, it would not matter which of them got which result on a text. So the results
    are swapped at random, to see how often the new model's loss is as large as the true one. Under
    `MIN_TEXTS` that could never show a loss, so `compare_unpaired` is used, which shows a collapse.

    Args:
        old: For each text, the old model's numbers of hits, of predictions and of gold phrases.
        new: The same for the new model.
    """
    old_f1, new_f1 = float(_f1(old.sum(0))), float(_f1(new.sum(0)))
    if len(old) < MIN_TEXTS:
        n_phrases = PHRASES_PER_TEXT * len(old)
        return compare_unpaired(old_f1, n_phrases, new_f1, n_phrases)
    random, change = np.random.default_rng(0), new - old
    swapped = np.stack([random.integers(2, size=len(old)) @ change for _ in range(_N_SHUFFLES)])
    losses = _f1(old.sum(0) + swapped) - _f1(new.sum(0) - swapped)
    return Comparison(old_f1, new_f1, float(np.mean(losses >= old_f1 - new_f1 - 1e-12)))


def compare_unpaired(old: float, n_old: int, new: float, n_new: int) -> Comparison:
    """Compare two F1 scores from different samples, as shares of so many gold phrases, by a z-test."""
    pooled = (old * n_old + new * n_new) / (n_old + n_new)
    error = math.sqrt(pooled * (1 - pooled) * (1 / n_old + 1 / n_new))
    return Comparison(old, new, math.erfc((old - new) / error / math.sqrt(2)) / 2 if error else 1.0)


def _f1(counts: Ints) -> np.ndarray:
    return precision_recall_f1(*counts.T)["f1"]
