"""The commands that show the store to others: `export`, `report` and `lineage`."""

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
    from kpipe.writing import written_whole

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
    from kpipe.corpus import exporting
    from kpipe.display.pages import render
    from kpipe.storage.lineage import tree

    files, is_wikipedia = build.files("sentences-*"), build.inputs[0].kind == "sentences"
    splits = exporting.export(files, form, folder)
    if is_wikipedia:
        exporting.write_sources(files, folder / "sources.csv")
    labeller = build.manifest["parameters"]["labeller"]["method"]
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


@click.command()
@click.argument("name")
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="[default: NAME-report.html]"
)
def report(name: str, output: Path | None) -> None:
    """Write one self-contained HTML page about a corpus, a model, or both if they share the name."""
    from kpipe.api import connect
    from kpipe.cli.report import Report
    from kpipe.storage.names import spaces_with
    from kpipe.storage.store import Store
    from kpipe.writing import written_whole

    found = {names.space: names.current(name) for names in spaces_with(Store.open(), name)}
    output = output or Path(f"{name}-report.html")
    with connect() as connection, written_whole(output) as partial:
        partial.write_text(
            "".join(Report(connection, name, found.get("corpus"), found.get("model")).html()), "utf-8"
        )
    click.echo(f"Wrote {output}")


@click.command()
@click.argument("name")
def lineage(name: str) -> None:
    """Draw what a model, a corpus or an artefact's id was made from, back to the source."""
    from kpipe.storage.lineage import tree
    from kpipe.storage.names import spaces_with
    from kpipe.storage.store import Store

    store = Store.open()
    by_id = [artifact for artifact in store.artifacts() if artifact.key == name]
    for line in tree(by_id[0] if by_id else spaces_with(store, name)[-1].history(name)[-1]).lines():
        click.echo(shown(line))


COMMANDS = (export, report, lineage)
