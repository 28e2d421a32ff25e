"""`kpipe export`."""

import math
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

import click

from kpipe.display.tables import shown
from kpipe.errors import InputError
from kpipe.export.formats import DEFAULT_FORMATS, FORMATS, ExportFormat

if TYPE_CHECKING:
    from kpipe.export.mentions import PhraseChoice
    from kpipe.storage.artifacts import Artifact


@click.command()
@click.argument("name")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option(
    "-f",
    "--format",
    "format_name",
    type=click.Choice(list(FORMATS)),
    help="[default: parquet for a corpus, else model]",
)
@click.option(
    "--unit", type=click.Choice(["sentence", "document"]), help="What a row holds.  [default: sentence]"
)
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="Mark each document's N best phrases.")
@click.option("--min-score", type=float, metavar="P", help="Mark the phrases that score P or more.")
def export(
    name: str,
    folder: Path,
    format_name: str | None,
    unit: str | None,
    top: int | None,
    min_score: float | None,
) -> None:
    """Write a corpus, split by document and with a dataset card, or a model, to a new folder.

    FOLDER may be an s3://, gs:// or https:// URL.

    Without --top or --min-score, a corpus has the phrases marked that its labeller accepted.
    """
    from kpipe.storage.names import Names, spaces_with
    from kpipe.storage.store import Store
    from kpipe.system.outputs import describe_output, require_new_folder, written_to

    store = Store.open()
    export_format = FORMATS[format_name or DEFAULT_FORMATS[spaces_with(store, name)[0].space]]
    if export_format.of == "model" and (unit, top, min_score) != (None, None, None):
        raise InputError("--unit, --top and --min-score apply to a corpus, not to a model.")
    if min_score is not None and not math.isfinite(min_score):
        raise InputError(f"--min-score must be a number, not {min_score}.")
    artifact = Names(store, export_format.of).current(name)
    require_new_folder(folder)
    with written_to(folder) as partial:
        if export_format.of == "model":
            resolve_name(export_format.writer)(artifact, partial)
        else:
            from kpipe.export.mentions import PhraseChoice

            choice = PhraseChoice(top, min_score)
            _export_corpus(name, artifact, export_format, choice, unit or "sentence", partial)
    click.echo(f"Wrote the {export_format.of} {name!r} to {describe_output(folder)}")


def _export_corpus(
    name: str, build: "Artifact", export_format: ExportFormat, choice: "PhraseChoice", unit: str, folder: Path
) -> None:
    from kpipe.display.pages import render
    from kpipe.export.corpora import CorpusExport
    from kpipe.export.licences import WikiTerms
    from kpipe.storage.lineage import tree

    is_from_wiki, whole_documents = build.manifest.is_from_wiki, unit == "document"
    corpus = CorpusExport(
        sentence_files=build.files("sentences-*"),
        text_files=_original_texts(name, build) if whole_documents and not is_from_wiki else None,
        choice=choice,
        whole_documents=whole_documents,
        language=build.manifest.labeller.language,
    )
    counts = corpus.write(export_format, folder)
    if is_from_wiki:
        corpus.write_sources(folder / "sources.csv")
    card = render(
        "card.md",
        name=name,
        unit=unit,
        counts=counts,
        table_ending=export_format.table_ending,
        labeller=build.manifest.labeller.name,
        languages=list(build.manifest.labellers),
        choice=choice,
        wiki=WikiTerms.of(corpus.sentence_files) if is_from_wiki else None,
        lineage=map(shown, tree(build).lines()),
    )
    (folder / "README.md").write_text("".join(card), "utf-8")


def _original_texts(name: str, build: "Artifact") -> list[Path]:
    documents = build.inputs[0]
    if not documents.is_whole():
        raise InputError(
            f"The original texts of {name!r} are missing or altered: see `kpipe verify`, and label it again."
        )
    return documents.files("texts-*")
