"""The cleaner beside wikiextractor, and the flow beside the bare labeller."""

import bz2
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import kpipe
from benchmarks.measuring import Table, command, in_own_process, timed, write_dump
from kpipe.corpus.drops import Drops
from kpipe.corpus.texts import write_parts
from kpipe.system.parallel import map_on_processes, n_cores
from kpipe.wikipedia.dump import Dump
from kpipe.wikipedia.sentences import read_sentences

_MEGABYTES = 100


def cleaning(_: Path | None) -> Iterator[Table]:
    """Two tables: megabytes a second beside wikiextractor, and cleaning a `.bz2` beside unpacking it."""
    with TemporaryDirectory() as scratch:
        plain, packed = write_dump(Path(scratch, "d.xml"), _MEGABYTES), Path(scratch, "d.xml.bz2")
        packed.write_bytes(bz2.compress(plain.read_bytes()))
        rows: Table = []
        for n in sorted({1, n_cores()}):
            options = ["--no-templates", "--quiet", "--processes", n, "-o", Path(scratch, f"out{n}")]
            peer = timed(partial(command, "wikiextractor.WikiExtractor", plain, *options))[0]
            written = sum(path.stat().st_size for path in Path(scratch, f"out{n}").rglob("wiki_*"))
            if written < plain.stat().st_size / 10:
                raise AssertionError("wikiextractor wrote next to nothing, so its time means nothing.")
            ours = timed(partial(_clean, plain, n))[0]
            rows.append(
                {
                    "processes": n,
                    "kpipe, MB/s": _MEGABYTES / ours,
                    "wikiextractor, MB/s": _MEGABYTES / peer,
                    "ratio": peer / ours,
                }
            )
        yield rows
        floor = timed(lambda: bz2.decompress(packed.read_bytes()), at_least=4)[0]
        ours = timed(partial(_clean, packed, n_cores()), at_least=6)[0]
        yield [{".bz2 to sentences, s": ours, "decompressing alone, s": floor, "ratio": ours / floor}]


def _clean(dump: Path, n_processes: int) -> None:
    spread = partial(map_on_processes, n_workers=n_processes if n_processes > 1 else 0)
    drops = Drops()
    with TemporaryDirectory() as folder:
        write_parts(read_sentences(Dump(dump, drops), drops, map_batches=spread), Path(folder))


def flow(_: Path | None) -> Iterator[Table]:
    """One table: the share of `label-wikipedia`'s time that the labeller itself takes."""
    with (
        TemporaryDirectory() as scratch,
        patch.dict(os.environ, KPIPE_STORE=scratch, PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL="CRITICAL"),
    ):
        yield [in_own_process(_flow_and_labeller, write_dump(Path(scratch, "d.xml"), 7))]


def _flow_and_labeller(dump: Path) -> dict[str, object]:
    """The flow's time includes loading its libraries and model; the labeller's does not."""
    from kpipe.flows import load_flow
    from kpipe.tasks.server import prefect_api

    label = load_flow("label-wikipedia")
    with prefect_api():
        in_flow = timed(partial(label, dump, max_sentences=20_000))[0]
    texts = [text for (text,) in kpipe.connect().sql("SELECT text FROM sentences").fetchall()]
    bare = timed(partial(kpipe.load().extract, texts))[0]
    return {
        "sentences": len(texts),
        "label-wikipedia, s": in_flow,
        "bare labeller, s": bare,
        "share": f"{bare / in_flow:.0%}",
    }
