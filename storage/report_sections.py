"""The pieces of a report, and the sections that show a model's own figures."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from kpipe.display import charts

if TYPE_CHECKING:
    from kpipe.storage.manifests import StoredMetric

# Each chart's title, and the endings of the names of the metrics that it draws.
_TRAINING_CHARTS = {
    "Loss": ("loss",),
    "F1 on validation": ("keyword_f1", "epoch_identification_f1", "typed_f1"),
}
_ROUND_CHARTS = {
    "The identifier (Q) on dev": ("q_precision", "q_recall"),
    "Accepted phrases": ("accepted",),
}
_COUNTS = ("hits", "misses", "false_alarms")


class Table(NamedTuple):
    """Rows of texts and numbers, under the names of their columns."""

    columns: list[str]
    rows: list[tuple[Any, ...]]


@dataclass(frozen=True)
class Section:
    """A heading with what stands under it. It is left out if it has no table and no chart.

    Attributes:
        title: The heading.
        tables: Its tables.
        charts: Its images, as `charts` makes them, by their titles.
        note: A sentence on how to read them.
        is_wide: Whether a table takes the page's whole width, and not half.
    """

    title: str
    tables: list[Table] = field(default_factory=list)
    charts: dict[str, str] = field(default_factory=dict)
    note: str = ""
    is_wide: bool = False


def training_sections(metrics: Iterable["StoredMetric"]) -> list[Section]:
    """The curves of a model's epochs, and of its augmentation rounds if it had any."""
    curves: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for metric in metrics:
        if metric.step is not None:
            curves[metric.metric].append((metric.step, metric.value))
    return [
        Section("Training", charts=_line_charts(curves, "epoch", _TRAINING_CHARTS)),
        Section("Augmentation rounds", charts=_line_charts(curves, "round", _ROUND_CHARTS)),
    ]


def final_score_tables(metrics: Iterable["StoredMetric"]) -> list[Table]:
    """For each dataset, the scores that a model had when its training ended."""
    tables = []
    for dataset, scores in _final_scores(metrics).items():
        rows = [
            (name.replace("_", " "), value) for name, value in scores.items() if not name.endswith(_COUNTS)
        ]
        tables.append(Table([dataset, "value"], rows))
    return tables


def tables_by_type(metrics: Iterable["StoredMetric"]) -> list[Table]:
    """For each dataset, the hits and misses of each type of phrase, if the model tells types apart."""
    tables = []
    for dataset, scores in _final_scores(metrics).items():
        types = [name.removesuffix("_hits") for name in scores if name.endswith("_hits")]
        rows = [
            (name, *(int(scores[f"{name}_{count}"]) for count in _COUNTS), scores[f"{name}_f1"])
            for name in types
        ]
        if rows:
            tables.append(Table([dataset, "hits", "misses", "false alarms", "F1"], rows))
    return tables


def _final_scores(metrics: Iterable["StoredMetric"]) -> dict[str, dict[str, float]]:
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    for metric in metrics:
        if metric.step is None:
            scores[metric.dataset][metric.metric] = metric.value
    return scores


def _line_charts(
    curves: dict[str, list[tuple[int, float]]], x_label: str, wanted: dict[str, tuple[str, ...]]
) -> dict[str, str]:
    drawn = {}
    for title, endings in wanted.items():
        series = {
            name.removeprefix("epoch_").replace("_", " "): points
            for name, points in curves.items()
            if name.endswith(endings)
        }
        if series:
            drawn[title] = charts.lines(title, x_label, series)
    return drawn
