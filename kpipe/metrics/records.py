"""One measured figure, as the `metrics` view shows it, and the arithmetic of F1."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kpipe.text.arrays import Floats, Ints


@dataclass(frozen=True)
class Metric:
    """A measured figure.

    Attributes:
        dataset: What it was measured on.
        metric: Its name, such as `f1@10`.
        value: The figure itself.
        low: The lower end of its 95% interval, if it has one.
        high: The upper end.
        step: The epoch or round, for a figure taken during training.
    """

    dataset: str
    metric: str
    value: float
    low: float | None = None
    high: float | None = None
    step: int | None = None

    @classmethod
    def within(cls, dataset: str, metric: str, value: ArrayLike, resampled: Floats) -> "Metric":
        """A figure with the interval that holds 95% of its values on `bootstrap` samples."""
        low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
        return cls(dataset, metric, np.asarray(value).item(), low, high)


def bootstrap(rows: Floats | Ints, n_samples: int = 1000) -> Floats:
    """The sum of the rows, for each of many seeded resamplings with replacement."""
    random = np.random.default_rng(0)
    return np.stack([rows[random.integers(len(rows), size=len(rows))].sum(0) for _ in range(n_samples)])


def precision_recall_f1(hits: ArrayLike, predicted: ArrayLike, gold: ArrayLike) -> dict[str, Floats]:
    """`precision`, `recall` and `f1`, from counts or arrays of counts. Nothing out of nothing is 0."""
    return {
        "precision": np.divide(hits, np.maximum(predicted, 1)),
        "recall": np.divide(hits, np.maximum(gold, 1)),
        "f1": 2 * np.divide(hits, np.maximum(np.add(predicted, gold), 1)),
    }
