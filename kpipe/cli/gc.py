"""`kpipe gc`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from kpipe.display.tables import print_table

if TYPE_CHECKING:
    from kpipe.storage.needs import Needs
    from kpipe.storage.store import Store

_N_IDS_SHOWN = 3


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
    """Free what no kept build or model needs, and texts that none has. It is safe beside a running build."""
    from kpipe.storage import garbage, runs, trimming
    from kpipe.storage.needs import find_needs
    from kpipe.storage.store import Store

    store = Store.open()
    runs.mark_crashed(store)
    with store.lock("one-gc-at-a-time"):  # another would take this one's work folders for garbage
        needs = find_needs(store, keep=keep, unfinished=unfinished)
        folders, to_trim = garbage.find(store, needs), trimming.find(store, needs)
        _say_what_else_stays(store, needs, keep)
        if not folders and not to_trim:
            click.echo("Nothing to free.")
            return
        if folders:
            _print_by_kind("to delete", folders)
        if to_trim:
            _print_by_kind("to clear of unused texts", [artifact.folder for artifact in to_trim])
        if dry_run:
            return
        if not yes:
            click.confirm("Delete these?", abort=True)
        freed = garbage.free(store, folders, keep=keep, unfinished=unfinished)
        trimmed = trimming.trim(store, keep=keep, unfinished=unfinished) if to_trim else []
    click.echo(f"Deleted {len(freed):,} folders, and unused texts from {len(trimmed):,} others.")
    if set(to_trim) - set(trimmed):
        click.echo("A run began meanwhile, so some unused texts stay. Run this again when it ends.")


def _say_what_else_stays(store: "Store", needs: "Needs", keep: int) -> None:
    """Someone who has removed a document must learn where it may still be."""
    from kpipe.storage.names import Names

    corpora = Names(store, "corpus")
    latest = {build for name in corpora.all() for build in corpora.history(name)[-keep:]}
    for key in sorted(artifact.key for artifact in needs.of_names - latest if artifact.kind == "build"):
        click.echo(f"The earlier build {key} stays, with its texts, while a kept model was trained on it.")
    if needs.resumable_keys:
        click.echo("What failed runs could resume from stays, with its texts. `--unfinished` frees it.")
    if needs.live_keys:
        click.echo("What running flows use stays, with its texts.")


def _print_by_kind(title: str, folders: list[Path]) -> None:
    by_kind: dict[str, list[Path]] = {}
    for folder in folders:
        by_kind.setdefault(folder.parent.name, []).append(folder)
    rows = [[kind, len(listed), _megabytes(listed), _ids(listed)] for kind, listed in by_kind.items()]
    print_table([title, "count", "MB", "ids"], rows)


def _megabytes(folders: list[Path]) -> float:
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return sum(file.stat().st_size for file in files) / 1e6


def _ids(folders: list[Path]) -> str:
    ids = [folder.name.removeprefix("key=") for folder in folders[:_N_IDS_SHOWN]]
    if len(folders) > _N_IDS_SHOWN:
        ids.append("…")
    return ", ".join(ids)
