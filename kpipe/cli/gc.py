"""`kpipe gc`."""

from pathlib import Path

import click

from kpipe.display.tables import print_table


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
