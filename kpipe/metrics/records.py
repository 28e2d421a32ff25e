"""One measured figure, as the `metrics` view shows it, and the arithmetic of F1."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kpipe.text.arrays import Floats, Ints


@dataclass(frozen=True)
class Metric:
    dataset: str
    metric: str
    value: float
    low: float | None = None  # with `high`, the 95% interval
    high: float | None = None
    step: int | None = None  # the epoch or round, for a figure taken during training

    @classmethod
    def within(cls, dataset: str, metric: str, value: ArrayLike, resampled: Floats) -> "Metric":
        low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
        return cls(dataset, metric, np.asarray(value).item(), low, high)


def bootstrap(rows: Floats | Ints, n_samples: int = 1000) -> Floats:
    """The sum of the rows, for each of many seeded resamplings with replacement."""
    random = np.random.default_rng(0)
    return np.stack([rows[random.integers(len(rows), size=len(rows))].sum(0) for _ in range(n_samples)])


def precision_recall_f1(hits: ArrayLike, predicted: ArrayLike, gold: ArrayLike) -> dict[str, Floats]:
    """From counts, or arrays of counts. Nothing out of nothing is 0."""
    return {
        "precision": np.divide(hits, np.maximum(predicted, 1)),
        "recall": np.divide(hits, np.maximum(gold, 1)),
        "f1": 2 * np.divide(hits, np.maximum(np.add(predicted, gold), 1)),
    }
