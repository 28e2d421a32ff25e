"""The output formats of `kpipe extract`."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from itertools import islice
from pathlib import Path
from typing import Any

import click

from kpipe.display.highlights import keyphrase_runs
from kpipe.display.tables import print_csv, shown
from kpipe.documents.reading import Document
from kpipe.errors import InputError
from kpipe.extraction.results import Keyphrase
from kpipe.system.writing import written_whole

Results = Iterator[tuple[Document, list[Keyphrase]]]

_TERMINAL_CHARACTERS = 1500
_OTHER_ENDINGS = {"ndjson": "jsonl", "htm": "html"}
_OTHER_FORMATS = ("json", "tsv", "xls", "xlsx", "xml", "ann", "gz")  # a table under such a name would mislead


def format_of(output: Path | None) -> str:
    ending = output.suffix.lower().lstrip(".") if output else ""
    if ending in _OTHER_FORMATS:
        advice = "Give --format, or end it in .jsonl, .csv, .parquet or .html."
        raise InputError(f"--output {output}: there is no format {ending}. {advice}")
    return ending if ending in _PRINTERS else _OTHER_ENDINGS.get(ending, "table")


def writer(form: str, output: Path | None, inputs: list[Path]) -> Callable[[Results], None]:
    """What writes the results. An output appears only once it is whole."""
    if output and any(output.resolve() == source.resolve() for source in inputs):
        raise InputError(f"--output {output} is also an input.")
    if output is None:
        if form == "parquet" and sys.stdout.isatty():
            raise InputError("Parquet is not for a terminal: give --output.")
        return _counted(_PRINTERS[form], quietly=sys.stdout.isatty())
    if output.is_dir() and (form != "brat" or any(output.iterdir())):
        raise InputError(f"--output {output} is a folder that is already there.")

    def write(results: Results) -> None:
        with written_whole(output) as partial:
            if form == "brat":
                _brat_folder(results, partial)
            else:
                with partial.open("w", encoding="utf-8", newline="") as file, redirect_stdout(file):
                    _PRINTERS[form](results)

    return _counted(write, quietly=False)


def _counted(write: Callable[[Results], None], *, quietly: bool) -> Callable[[Results], None]:
    if quietly or not sys.stderr.isatty():
        return write
    from kpipe.system.progress import counted

    return lambda results: write(counted(results, "Extracting", "documents"))


def _record(document: Document, keyphrases: list[Keyphrase]) -> dict[str, Any]:
    listed = [
        {"text": text, "score": score, "mentions": [mention._asdict() for mention in mentions]}
        for text, score, mentions in keyphrases
    ]
    return {"id": document.id, "keyphrases": listed}


def _table(results: Results) -> None:
    for i, (document, keyphrases) in enumerate(results):
        lines = [""] * bool(i) + [
            shown(document.id),
            "    score  mentions  phrase" if keyphrases else "  (no keyphrase)",
        ]
        if sys.stdout.isatty():
            lines.insert(-1, f"{_highlighted(document.text, keyphrases)}\n")
        for text, score, mentions in keyphrases:
            kind = f"  ({shown(mentions[0].type)})" if mentions[0].type else ""
            lines.append(f"{score:9.3f}  {len(mentions):8}  {shown(text)}{kind}")
        print(*lines, sep="\n")


def _highlighted(text: str, keyphrases: list[Keyphrase]) -> str:
    runs = keyphrase_runs(text.rstrip(), keyphrases, _TERMINAL_CHARACTERS)
    colour = None if os.environ.get("NO_COLOR") else "yellow"
    return "".join(
        shown(run) if label is None else click.style(shown(run), colour, bold=True) for run, label in runs
    )


def _html(results: Results) -> None:
    from kpipe.display.pages import render

    sys.stdout.writelines(render("extraction.html", results=results))


def _jsonl(results: Results) -> None:
    for result in results:
        print(json.dumps(_record(*result)))


def _csv(results: Results) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for document, keyphrases in results:
            for rank, (text, score, mentions) in enumerate(keyphrases, 1):
                yield document.id, rank, text, score, len(mentions), *mentions[0]
            if not keyphrases:
                yield document.id, *[None] * 7

    print_csv(["id", "rank", "phrase", "score", "mention_count", "start", "end", "type"], rows())


def _parquet(results: Results) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    mention = pa.struct({"start": pa.int64(), "end": pa.int64(), "type": pa.string()})
    keyphrase = pa.struct({"text": pa.string(), "score": pa.float64(), "mentions": pa.list_(mention)})
    schema = pa.schema({"id": pa.string(), "keyphrases": pa.list_(keyphrase)})
    with pq.ParquetWriter(sys.stdout.buffer, schema, compression="zstd") as file:
        while records := [_record(*result) for result in islice(results, 10_000)]:
            file.write_table(pa.Table.from_pylist(records, schema))


def _brat(results: Results) -> None:
    first = list(islice(results, 2))
    if len(first) > 1:
        raise InputError("brat takes a file for each document: give a folder with --output.")
    for document, keyphrases in first:
        sys.stdout.write(_annotations(document.text, keyphrases))


def _brat_folder(results: Results, folder: Path) -> None:
    folder.mkdir()
    for document, keyphrases in results:
        stem = re.sub(r"[^\w.-]", "_", re.sub(r"\.txt$", "", document.id)).lstrip(".")[-60:] or "_"
        name, copies = stem, 1
        while (folder / f"{name}.ann").exists():
            name, copies = f"{stem}-{copies + 1}", copies + 1
        (folder / f"{name}.txt").write_bytes(document.text.encode())
        (folder / f"{name}.ann").write_bytes(_annotations(document.text, keyphrases).encode())


def _annotations(text: str, keyphrases: list[Keyphrase]) -> str:
    """brat's standoff lines. A mention that runs over a line's end is given as fragments."""
    lines = []
    mentions = sorted(
        (mention for keyphrase in keyphrases for mention in keyphrase.mentions), key=lambda m: m[:2]
    )
    for number, (start, end, kind) in enumerate(mentions, 1):
        fragments = list(re.compile(r"[^\r\n]+").finditer(text, start, end))
        offsets = ";".join(f"{fragment.start()} {fragment.end()}" for fragment in fragments)
        lines.append(
            f"T{number}\t{kind or 'Keyphrase'} {offsets}\t{' '.join(fragment[0] for fragment in fragments)}\n"
        )
    return "".join(lines)


_PRINTERS = {"table": _table, "jsonl": _jsonl, "csv": _csv, "parquet": _parquet, "brat": _brat, "html": _html}
