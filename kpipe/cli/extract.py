"""`kpipe extract`."""

import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from io import UnsupportedOperation
from itertools import chain, islice, tee
from pathlib import Path
from tempfile import TemporaryFile
from typing import TextIO

import click

from kpipe.documents import formats
from kpipe.documents.reading import Columns, Document, decode, find_files, read_documents, read_stream
from kpipe.errors import InputError
from kpipe.export import extractions
from kpipe.system.paths import describe_endings


@click.command()
@click.argument("inputs", nargs=-1, metavar="[INPUT]...")
@click.option(
    "-m",
    "--model",
    default="salience",
    show_default=True,
    help="salience, cosine, noun-phrases, rake, textrank, sgrank, a trained model's name, or its folder.",
)
@click.option(
    "-n", "--top", metavar="N|all", help="The most phrases for a document.  [default: 10; all for brat]"
)
@click.option(
    "-f",
    "--format",
    "form",
    type=click.Choice([each.name for each in extractions.FORMATS]),
    help="[default: by the ending of --output, else table]",
)
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="Write to this file, or for brat this folder."
)
@click.option("--min-words", default=1, help="The fewest words in a phrase.")
@click.option("--max-words", type=int, help="The most words in a phrase.")
@click.option(
    "--diversity", default=0.0, help="From 0 to 1: hold back phrases that share words with better ones."
)
@click.option("--exclude", multiple=True, metavar="PHRASE", help="Leave this phrase out. May be repeated.")
@click.option("--text-column", help="The column with the text, if it has no usual name.")
@click.option("--id-column", help="The column with the ids.")
@click.option(
    "--stdin",
    "piped",
    type=click.Choice([*(each.name for each in formats.FORMATS), "lines"]),
    default="text",
    show_default=True,
    help="What standard input holds: one document (text), a table, or a document on each line.",
)
@click.option("--encoder", help="For salience and cosine: a model on Hugging Face, or a folder.")
@click.option("--heads", help="For salience: attention heads, from the flow calibrate-heads.")
def extract(
    *,
    inputs: tuple[str, ...],
    model: str,
    top: str | None,
    form: str | None,
    output: Path | None,
    min_words: int,
    max_words: int | None,
    diversity: float,
    exclude: tuple[str, ...],
    text_column: str | None,
    id_column: str | None,
    piped: str,
    encoder: str | None,
    heads: str | None,
) -> None:
    """Print the keyphrases of files, folders or standard input.

    A text file is one document. In JSONL, CSV, TSV and Parquet files, each row is.
    """
    from kpipe.api import load
    from kpipe.extraction.selection import Selection
    from kpipe.system.progress import counted

    output_format = extractions.choose_format(form, output)
    n_top = _parse_top(top or output_format.top)
    selection = Selection(n_top, min_words, max_words, diversity, exclude)
    columns = Columns(text_column, id_column)
    if inputs and inputs != ("-",):
        documents = _from_files(inputs, columns, output)
    elif inputs or not sys.stdin.isatty():
        documents = _from_standard_input(piped, columns, output)
    else:
        raise InputError("Give files or folders, or pipe text in: echo 'Some text.' | kpipe extract")

    first = list(islice(documents, 1))  # so that bad input is refused before a model loads
    for_model, for_output = tee(chain(first, documents))
    extractor = load(model, encoder=encoder, heads=heads)
    keyphrases = extractor.stream((document.text for document in for_model), selection)
    results: extractions.Extractions = zip(for_output, keyphrases, strict=True)
    prints_to_terminal = output is None and sys.stdout.isatty()
    if sys.stderr.isatty() and not prints_to_terminal:
        results = counted(results, "Extracting", "documents")
    extractions.write_extractions(results, output_format, output)


def _parse_top(top: str) -> int | None:
    if top == "all":
        return None
    if not top.isdecimal():
        raise click.BadParameter(f"{top!r} is neither a positive number nor 'all'.", param_hint="--top")
    return int(top)


def _from_files(inputs: tuple[str, ...], columns: Columns, output: Path | None) -> Iterator[Document]:
    found = find_files(inputs)
    _refuse_to_overwrite(((name, path.stat()) for name, path in found.files.items()), output)
    if found.unread:
        click.echo(f"Passed over files that kpipe does not read: {describe_endings(found.unread)}.", err=True)
    yield from read_documents(found.files, columns)


def _from_standard_input(piped: str, columns: Columns, output: Path | None) -> Iterator[Document]:
    _refuse_to_overwrite([("standard input", _status_of(sys.stdin))], output)
    if piped == "lines":
        for number, line in enumerate(sys.stdin.buffer, 1):
            yield Document(str(number), decode(line, f"Line {number}").rstrip("\r\n"), {})
        return
    with TemporaryFile() as copy:  # some readers go back in their file, which a pipe does not allow
        shutil.copyfileobj(sys.stdin.buffer, copy)
        copy.seek(0)
        yield from read_stream(copy, "stdin", formats.format_named(piped), columns)


def _refuse_to_overwrite(inputs: Iterable[tuple[str, os.stat_result | None]], output: Path | None) -> None:
    """Files are compared by identity, so that no link or second name hides an input."""
    if output and not output.exists():
        return
    written = output.stat() if output else _status_of(sys.stdout)
    if written is None or not stat.S_ISREG(written.st_mode):
        return
    for name, status in inputs:
        if status and os.path.samestat(status, written):
            what = f"--output {output}" if output else "Standard output"
            raise InputError(f"{what} is also an input ({name}). Write to a file outside the inputs.")


def _status_of(stream: TextIO) -> os.stat_result | None:
    try:
        return os.fstat(stream.fileno())
    except UnsupportedOperation:  # it is in memory, as in a notebook
        return None
