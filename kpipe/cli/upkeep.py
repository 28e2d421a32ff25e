"""The commands that look after the store: `verify`, `gc`, `use` and `catalog`."""

from pathlib import Path

import click

from kpipe.display.tables import print_table
from kpipe.errors import InputError, unknown


@click.command()
def verify() -> None:
    """Find missing or altered files. The next run of their flow rebuilds just those."""
    from kpipe.progress import counted
    from kpipe.storage import garbage
    from kpipe.storage.store import Store

    store = Store.open()
    needed = garbage.ancestry(garbage.named(store))
    artifacts = sorted({*store.artifacts(), *needed}, key=lambda artifact: artifact.folder)
    faults = {
        artifact: artifact.verify()
        for artifact in counted(artifacts, "Verifying", "artefacts", len(artifacts))
    }
    damaged = [
        artifact
        for artifact in artifacts
        if faults[artifact] and (artifact in needed or artifact.folder.exists())
    ]
    for artifact in damaged:
        for fault in faults[artifact]:
            click.echo(
                fault
                + ("" if artifact in needed else " (no current build or model needs it: see `kpipe gc`)")
            )
    if damaged:
        raise InputError(
            f"{len(damaged):,} of {len(artifacts):,} artefacts are damaged. "
            "Run their flows again to rebuild them."
        )
    click.echo(f"All {len(artifacts):,} artefacts are whole.")


@click.command()
@click.option(
    "--keep",
    type=click.IntRange(1),
    default=1,
    show_default=True,
    help="How many of each name's latest builds or models to keep.",
)
@click.option("--unfinished", is_flag=True, help="Also free what failed runs could resume from.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@click.option("--dry-run", is_flag=True, help="Only show what would be deleted.")
def gc(keep: int, unfinished: bool, yes: bool, dry_run: bool) -> None:
    """Free what no kept build or model needs. It is safe beside a running build."""
    from kpipe.storage import garbage, runs
    from kpipe.storage.store import Store

    runs.mark_crashed(store := Store.open())
    if not (folders := garbage.find(store, keep=keep, unfinished=unfinished)):
        click.echo("Nothing to free.")
        return
    by_kind: dict[str, list[Path]] = {}
    for folder in folders:
        by_kind.setdefault(folder.parent.name, []).append(folder)
    rows = [[kind, len(listed), _megabytes(listed), _keys(listed)] for kind, listed in by_kind.items()]
    print_table(["to delete", "count", "MB", "ids"], rows)
    if not dry_run and (yes or click.confirm("Delete these?", abort=True)):
        click.echo(
            f"Deleted {len(garbage.free(store, folders, keep=keep, unfinished=unfinished)):,} folders."
        )


def _megabytes(folders: list[Path]) -> float:
    return (
        sum(path.stat().st_size for folder in folders for path in folder.rglob("*") if path.is_file()) / 1e6
    )


def _keys(folders: list[Path]) -> str:
    return ", ".join(folder.name.removeprefix("key=") for folder in folders[:3]) + (
        ", …" if folders[3:] else ""
    )


@click.command()
@click.argument("name")
@click.argument("artifact_id", metavar="[ID]", required=False)
def use(name: str, artifact_id: str | None) -> None:
    """Point a corpus's or model's name at an earlier build or model. Without ID, list them.

    The start of an ID is enough.
    """
    from kpipe.storage.names import spaces_with
    from kpipe.storage.store import Store

    known = [
        (names, artifact) for names in spaces_with(Store.open(), name) for artifact in names.history(name)
    ]
    kept = [(names, artifact) for names, artifact in known if artifact.is_whole()]
    if artifact_id is None:
        rows = [
            [
                names.space,
                artifact.key,
                artifact.manifest["created_at"][:19],
                "current" * (artifact == names.history(name)[-1]),
            ]
            for names, artifact in kept
        ]
        print_table([name, "id", "made (UTC)", ""], rows)
        return
    if len(matches := [pair for pair in kept if pair[1].key.startswith(artifact_id)]) != 1:
        raise unknown(f"build or model of {name!r}:", artifact_id, [artifact.key for _, artifact in kept])
    ((names, artifact),) = matches
    names.point(name, artifact)
    click.echo(f"The {names.space} {name!r} is now {artifact.key}.")


@click.command()
def catalog() -> None:
    """Make catalog.duckdb anew, as after moving the store, and print its path."""
    from kpipe.storage.catalog import write
    from kpipe.storage.store import Store

    click.echo(write(Store.open().root))


COMMANDS = (verify, gc, use, catalog)
