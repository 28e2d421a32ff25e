"""`kpipe export`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from kpipe.display.tables import shown
from kpipe.errors import InputError

if TYPE_CHECKING:
    from kpipe.storage.artifacts import Artifact


@click.command()
@click.argument("name")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option(
    "-f",
    "--format",
    "form",
    type=click.Choice(["parquet", "conll", "docbin", "paper", "model"]),
    help="[default: parquet for a corpus, else model]",
)
def export(name: str, folder: Path, form: str | None) -> None:
    """Write a corpus, split by document and with a dataset card, or a model, to a new folder."""
    from kpipe.storage.names import Names, spaces_with
    from kpipe.storage.store import Store
    from kpipe.system.writing import written_whole

    store = Store.open()
    form = form or ("parquet" if spaces_with(store, name)[0].space == "corpus" else "model")
    artifact = Names(store, "model" if form == "model" else "corpus").current(name)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is already there. Give a new or empty folder.")
    with written_whole(folder.resolve()) as partial:
        if form == "model":
            artifact.copy_to(partial)
        else:
            _export_corpus(name, artifact, form, partial)
    click.echo(f"Wrote the {'model' if form == 'model' else 'corpus'} {name!r} to {folder}")


def _export_corpus(name: str, build: "Artifact", form: str, folder: Path) -> None:
    from kpipe.display.pages import render
    from kpipe.export import corpora
    from kpipe.storage.lineage import tree

    files, is_wikipedia = build.files("sentences-*"), build.manifest.is_from_wiki
    splits = corpora.export(files, form, folder)
    if is_wikipedia:
        corpora.write_sources(files, folder / "sources.csv")
    labeller = build.manifest.labeller.method
    card = render(
        "card.md",
        name=name,
        form=form,
        splits=splits,
        labeller=labeller,
        wikipedia=is_wikipedia,
        lineage=map(shown, tree(build).lines()),
    )
    (folder / "README.md").write_text("".join(card), "utf-8")
