"""`kpipe extract`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice, tee
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kpipe.errors import InputError

if TYPE_CHECKING:
    from kpipe.documents.reading import Columns, Document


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
    type=click.Choice(["table", "jsonl", "csv", "parquet", "brat", "html"]),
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
    type=click.Choice(["text", "lines", "jsonl", "csv", "tsv"]),
    default="text",
    show_default=True,
    help="What standard input holds: one document, one a line, or a table.",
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
    from kpipe.documents.reading import Columns
    from kpipe.export import extractions
    from kpipe.extraction.selection import Selection

    form = form or extractions.format_of(output)
    top = top or ("all" if form == "brat" else "10")
    if not (top == "all" or top.isdecimal()):
        raise click.BadParameter(f"{top!r} is neither a positive number nor 'all'.", param_hint="--top")
    selection = Selection(None if top == "all" else int(top), min_words, max_words, diversity, exclude)
    write = extractions.writer(form, output, [Path(source) for source in inputs])
    with ExitStack() as stack:
        reading = _documents(inputs, piped, Columns(text_column, id_column), stack)
        documents, texts = tee(
            chain(list(islice(reading, 1)), reading)
        )  # bad input is refused before a model loads
        found = load(model, encoder=encoder, heads=heads).stream(
            (document.text for document in texts), selection
        )
        write(zip(documents, found, strict=True))


def _documents(
    inputs: tuple[str, ...], piped: str, columns: "Columns", stack: ExitStack
) -> Iterator["Document"]:
    from kpipe.documents.reading import Document, decode, find_files, read_documents

    if inputs and inputs != ("-",):
        return read_documents(find_files(inputs), columns)
    if not inputs and sys.stdin.isatty():
        raise InputError("Give files or folders, or pipe text in: echo 'Some text.' | kpipe extract")
    if piped == "text":
        return iter([Document("stdin", decode(sys.stdin.buffer.read(), "Standard input"), {})])
    if piped == "lines":
        lines = enumerate(sys.stdin.buffer, 1)
        return (Document(str(i), decode(line, f"Line {i}").rstrip("\r\n"), {}) for i, line in lines)
    from shutil import copyfileobj
    from tempfile import NamedTemporaryFile

    spool = stack.enter_context(NamedTemporaryFile(suffix=f".{piped}"))  # noqa: SIM115
    copyfileobj(sys.stdin.buffer, spool)
    spool.flush()
    return read_documents({"stdin": Path(spool.name)}, columns)
