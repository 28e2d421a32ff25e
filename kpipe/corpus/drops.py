"""Counting what is left out of a corpus, and why."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple


class Drop(NamedTuple):
    unit: str  # "page", "document", "section" or "sentence"
    reason: str
    detail: str = ""  # such as the name of the template that could not be rendered


Drops = Counter[Drop]


def drops_as_rows(drops: Drops) -> list[dict[str, Any]]:
    return [{**drop._asdict(), "count": count} for drop, count in sorted(drops.items()) if count]


def drops_from_rows(rows: Iterable[dict[str, Any]]) -> Drops:
    drops = Drops()
    for row in rows:
        drops[Drop(row["unit"], row["reason"], row["detail"])] += row["count"]
    return drops


def describe_drops(drops: Drops) -> str:
    """The counts by reason, largest first."""
    totals: Counter[str] = Counter()
    for drop, count in drops.items():
        totals[f"{drop.unit}s: {drop.reason}"] += count
    return ", ".join(f"{count:,} {what}" for what, count in (+totals).most_common()) or "nothing"
