"""Memory against the size of a dump, and queries and reports on a large store."""

import os
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.measuring import Table, command, in_own_process, peak_megabytes, timed, write_dump
from kpipe.corpus.drops import Drops
from kpipe.corpus.texts import choose_sentences, write_parts
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.names import Names
from kpipe.storage.store import Derivation, Store
from kpipe.wikipedia.dump import Dump
from kpipe.wikipedia.sentences import read_sentences


def memory(_: Path | None) -> Iterator[Table]:
    yield [in_own_process(_clean_and_deduplicate, megabytes) for megabytes in (100, 1000)]


def _clean_and_deduplicate(megabytes: int) -> dict[str, object]:
    with TemporaryDirectory() as scratch, TemporaryDirectory() as cleaned, TemporaryDirectory() as chosen:
        dump, drops = write_dump(Path(scratch, "d.xml"), megabytes), Drops()

        def work() -> int:
            write_parts(read_sentences(Dump(dump, drops), drops), Path(cleaned))
            files = sorted(Path(cleaned).iterdir())
            return write_parts(
                choose_sentences(files, drops, max_sentences=None, seed=0, scratch=Path(scratch)),
                Path(chosen),
            )

        seconds, n_sentences = timed(work)
    return {
        "dump, MB": megabytes,
        "distinct sentences": n_sentences,
        "s": seconds,
        "peak MB": peak_megabytes(),
    }


def large_store(_: Path | None) -> Iterator[Table]:
    """The sample's build copied to a million sentences, among 10,000 small files of 100 other builds."""
    with TemporaryDirectory() as scratch:
        root = shutil.copytree(Store.open().root, Path(scratch, "store"))
        with patch.dict(os.environ, KPIPE_STORE=str(root)):
            add_copies("large", -(-1_000_000 // _sample().manifest.n_sentences))
            for i in range(100):
                _add_build(f"c{i}", partial(_small_files, _sample()))
            calls = {
                "report of a million sentences": ["report", "large", "-o", Path(scratch, "report.html")],
                "query on one corpus": [
                    "sql",
                    "SELECT count(*), max(text) FROM sentences WHERE corpus = 'c7'",
                ],
                "verify": ["verify"],
                "gc": ["gc", "--dry-run"],
                "catalog": ["catalog"],
            }
            rows: Table = [
                {"command": name, "s": timed(partial(command, "kpipe", *call), at_least=1)[0]}
                for name, call in calls.items()
            ]
        rows[0]["MB"] = Path(scratch, "report.html").stat().st_size / 1e6
        yield rows


def add_copies(name: str, n_copies: int) -> None:
    """Add a corpus to the store that is the sample's, so many times over."""
    _add_build(name, partial(_copies, _sample(), n_copies))


def _sample() -> Artifact:
    return Names(Store.open(), "corpus").current("sample")


def _add_build(name: str, make: Callable[[Draft], None]) -> None:
    store, sample = Store.open(), _sample()
    parameters, inputs = sample.manifest.parameters | {"name": name}, [("texts", sample.inputs[0])]
    derivation = Derivation(
        kind="build", version=1, parameters=parameters, notes=sample.manifest.notes, inputs=inputs
    )
    Names(store, "corpus").point(name, store.produce(derivation, make))


def _copies(sample: Artifact, n_copies: int, draft: Draft) -> None:
    draft.counts = {name: n_copies * count for name, count in sample.manifest.counts.items()}
    for file in sample.files("*.parquet"):
        table = pq.ParquetFile(file).read()
        for copy in range(n_copies):
            if "sentence_id" in table.column_names:
                shift = pa.scalar(sample.manifest.n_sentences * bool(copy))
                table = table.set_column(0, "sentence_id", pc.add(table["sentence_id"], shift))
            pq.write_table(table, draft.folder / f"{file.stem}-{copy}.parquet", compression="zstd")


def _small_files(sample: Artifact, draft: Draft) -> None:
    pq.write_table(
        pq.ParquetFile(sample.files("sentences-*")[0]).read()[:20],
        first := draft.folder / "sentences-0.parquet",
    )
    for number in range(1, 100):
        shutil.copy(first, draft.folder / f"sentences-{number}.parquet")
