"""The accuracy of kpipe's models on the test sets, as ranked lists and as labels."""

from collections.abc import Iterator
from pathlib import Path

import kpipe
from benchmarks import gold_sets
from benchmarks.measuring import Table
from kpipe.fitting.scores import scores_of

MODELS = ("salience", "sample")


def tables(data: Path | None) -> Iterator[Table]:
    if data:
        yield [row for model in MODELS for row in rows_of(model, data)]


def rows_of(name: str, data: Path) -> Table:
    """A model's scores on each test set, in percent."""
    model, rows = kpipe.load(name), []
    for title in gold_sets.TABLES:
        texts, gold = zip(*gold_sets.table(data, title, "test"), strict=True)
        rankings = list(model.rankings(texts))
        scores = scores_of(rankings, gold, rankings[0].threshold)
        rows.append({"model": name, "set": title} | {key: 100 * value for key, value in scores.items()})
    return rows
