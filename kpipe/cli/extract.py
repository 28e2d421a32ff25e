"""`kpipe extract`."""

import sys
from itertools import chain, islice, tee
from pathlib import Path

import click

from kpipe import settings
from kpipe.cli.extract_inputs import STANDARD_INPUT_FORMATS, read_inputs
from kpipe.documents.decoding import decode
from kpipe.documents.reading import Columns
from kpipe.errors import InputError
from kpipe.export import extractions

_LIST_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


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
    "-n",
    "--top",
    metavar="N|all",
    help="The most phrases for a document, or all that the model accepts.  [default: 10; all for brat]",
)
@click.option(
    "--min-score",
    type=float,
    help="Leave out phrases under this score. With --top all, it replaces the model's own cut-off.",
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
@click.option(
    "--vocabulary", type=_LIST_FILE, help="Return only the terms in this file, which has one a line."
)
@click.option(
    "--stop-words", type=_LIST_FILE, help="Return no phrase with a word of this file, which has one a line."
)
@click.option(
    "--seed",
    "--seeds",
    "seeds",
    multiple=True,
    metavar="PHRASE",
    help="Favour phrases near this in meaning. May be repeated.",
)
@click.option("--text-column", help="The column with the text, if it has no usual name.")
@click.option(
    "--titles/--no-titles", default=True, show_default=True, help="Take each document's title as evidence."
)
@click.option("--id-column", help="The column with the ids.")
@click.option(
    "--stdin",
    "piped",
    type=click.Choice(STANDARD_INPUT_FORMATS),
    default="text",
    show_default=True,
    help="What standard input holds: one document (text), a table, or a document on each line.",
)
@click.option(
    "-l",
    "--language",
    default="auto",
    show_default=True,
    help="The code of the documents' language, such as fr, or auto to tell each one's.",
)
@click.option("--encoder", help="For salience and cosine: a model on Hugging Face, or a folder.")
@click.option("--heads", help="For salience: attention heads, from the flow calibrate-heads.")
def extract(
    *,
    inputs: tuple[str, ...],
    model: str,
    top: str | None,
    min_score: float | None,
    form: str | None,
    output: Path | None,
    min_words: int,
    max_words: int | None,
    diversity: float,
    exclude: tuple[str, ...],
    vocabulary: Path | None,
    stop_words: Path | None,
    seeds: tuple[str, ...],
    text_column: str | None,
    titles: bool,
    id_column: str | None,
    piped: str,
    language: str,
    encoder: str | None,
    heads: str | None,
) -> None:
    """Print the keyphrases of files, folders or standard input.

    A text, Markdown, HTML, PDF or Word file is one document. In a table, each row is. Inputs and --output
    may be s3://, gs:// or https:// URLs.
    """
    from kpipe.api import load
    from kpipe.extraction.registry import BASELINES
    from kpipe.extraction.selection import Selection
    from kpipe.system.imports import import_spacy_alone
    from kpipe.system.progress import counted

    output_format = extractions.choose_format(form, output)
    n_top = _parse_top(top or output_format.top)
    selection = Selection(
        top=n_top,
        min_score=min_score,
        min_words=min_words,
        max_words=max_words,
        diversity=diversity,
        exclude=exclude,
        vocabulary=_read_list(vocabulary, output) if vocabulary else None,
        stop_words=_read_list(stop_words, output) if stop_words else (),
        seeds=seeds,
    )
    columns = Columns(text_column, id_column)
    documents = read_inputs(inputs, piped, columns, output)

    first = list(islice(documents, 1))  # so that bad input is refused before a model loads
    for_texts, for_titles, for_output = tee(chain(first, documents), 3)
    if model in BASELINES and model != "rake" and not settings.spacy_pipeline():  # spaCy's tags, and no torch
        import_spacy_alone()
    extractor = load(model, language=language, encoder=encoder, heads=heads)
    headings = (document.shown_fields().get("title") if titles else None for document in for_titles)
    keyphrases = extractor.stream((document.text for document in for_texts), selection, headings)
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


def _read_list(path: Path, output: Path | None) -> tuple[str, ...]:
    """The lines of a file, without blank ones."""
    if output and output.exists() and output.samefile(path):
        raise InputError(f"--output would overwrite the list {path}.")
    terms = tuple(filter(None, map(str.strip, decode(path.read_bytes(), str(path)).splitlines())))
    if path.suffix.lower() in (".csv", ".tsv", ".json", ".jsonl") or any("\t" in term for term in terms):
        raise InputError(f"{path} looks like a table. Give a text file with one term on each line.")
    return terms
