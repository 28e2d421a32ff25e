"""The speed of the store's ScienceIE models, side by side."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import kpipe
from benchmarks.measuring import Table, in_own_process, timed
from kpipe.scienceie.data.entries import find_files
from kpipe.scienceie.data.splits import read_splits
from kpipe.storage.names import Names
from kpipe.storage.store import Store


def tables(data: Path | None) -> Iterator[Table]:
    """One table, if there are any such models: each in a process of its own, on the test paragraphs."""
    models = Names(Store.open(), "model")
    names = [name for name in models.all() if models.current(name).kind == "scienceie"]
    if data and names:
        splits = read_splits(find_files(str(data / "scienceie")))
        texts = [passage.text for passage in splits["test"]]
        yield [{"model": name, **in_own_process(_measure, name, texts)} for name in names]


def _measure(name: str, texts: list[str]) -> dict[str, float]:
    loading, model = timed(partial(kpipe.load, name))
    return {
        "load, s": loading,
        "one sentence, s": timed(partial(model.extract, ["We cut copper wire by laser."]), at_least=0.5)[0],
        f"{len(texts)} paragraphs, s": timed(partial(model.extract, texts, top=None), at_least=5)[0],
    }
