"""Counting what is left out of a corpus, and why."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Drop(NamedTuple):
    """One reason for leaving something out."""

    unit: str  # "file", "page", "document", "section" or "sentence"
    reason: str
    detail: str = ""  # such as the name of the template that could not be rendered


Drops = Counter[Drop]


@dataclass(frozen=True)
class DropCount:
    """How often one `Drop` happened: a row of a manifest, and of the `drops` view."""

    unit: str
    reason: str
    detail: str
    count: int


def drops_as_rows(drops: Drops) -> list[DropCount]:
    """The counts as a manifest holds them: sorted, and with no zeros."""
    return [DropCount(*drop, count) for drop, count in sorted(drops.items()) if count]


def drops_from_rows(rows: Iterable[DropCount]) -> Drops:
    """The rows of any number of manifests, added up."""
    drops = Drops()
    for row in rows:
        drops[Drop(row.unit, row.reason, row.detail)] += row.count
    return drops


def describe_drops(drops: Drops) -> str:
    """The counts by reason, largest first."""
    totals: Counter[str] = Counter()
    for drop, count in drops.items():
        totals[f"{drop.unit}s: {drop.reason}"] += count
    return ", ".join(f"{count:,} {what}" for what, count in totals.most_common() if count) or "nothing"
