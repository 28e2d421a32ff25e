"""`kpipe gc`."""

from typing import TYPE_CHECKING

import click

from kpipe.cli.folders import megabytes, print_by_kind

if TYPE_CHECKING:
    from kpipe.storage.needs import Needs
    from kpipe.storage.store import Store


@click.command()
@click.option(
    "--keep",
    type=click.IntRange(1),
    default=1,
    show_default=True,
    help="How many of each name's latest builds or models to keep.",
)
@click.option("--unfinished", is_flag=True, help="Also free what failed runs could resume from.")
@click.option("--downloads", is_flag=True, help="Also clear the download cache, KPIPE_CACHE.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@click.option("--dry-run", is_flag=True, help="Only show what would be deleted.")
def gc(keep: int, unfinished: bool, downloads: bool, yes: bool, dry_run: bool) -> None:
    """Free what no kept build or model needs, and texts that none has. It is safe beside a running build."""
    from kpipe.storage import cache, garbage, runs, trimming
    from kpipe.storage.needs import find_needs
    from kpipe.storage.store import Store

    store = Store.open()
    runs.mark_crashed(store)
    with store.lock(garbage.ONE_AT_A_TIME):
        needs = find_needs(store, keep=keep, unfinished=unfinished)
        folders, to_trim = garbage.find(store, needs), trimming.find(store, needs)
        cached = cache.find_downloads() if downloads else []
        _say_what_else_stays(store, needs, keep)
        if not folders and not to_trim and not cached:
            click.echo("Nothing to free.")
            return
        if folders:
            print_by_kind("to delete", folders)
        if to_trim:
            print_by_kind("to clear of unused texts", [artifact.folder for artifact in to_trim])
        if cached:
            size = megabytes(path for download in cached for path in download.paths)
            click.echo(f"To delete from the cache: {len(cached):,} downloads, {size:,.1f} MB.")
        if dry_run:
            return
        if not yes:
            click.confirm("Delete these?", abort=True)
        freed = garbage.free(store, folders, keep=keep, unfinished=unfinished)
        trimmed = trimming.trim(store, keep=keep, unfinished=unfinished) if to_trim else []
        cleared = cache.clear(store, cached)
    click.echo(f"Deleted {len(freed):,} folders, and unused texts from {len(trimmed):,} others.")
    if set(to_trim) - set(trimmed):
        click.echo("A run began meanwhile, so some unused texts stay. Run this again when it ends.")
    if cached:
        click.echo(f"Deleted {len(cleared):,} downloads.")
    if len(cleared) < len(cached):
        click.echo("The others stay, since a running flow may need them. Run this again when it ends.")


def _say_what_else_stays(store: "Store", needs: "Needs", keep: int) -> None:
    """Someone who has removed a document must learn where it may still be."""
    from kpipe.storage.held import all_held
    from kpipe.storage.names import Names

    corpora = Names(store, "corpus")
    latest = {build for name in corpora.all() for build in corpora.history(name)[-keep:]}
    held_for = {move.key: move.name for held in all_held(store) for move in held.moves}
    for key in sorted(artifact.key for artifact in needs.of_names - latest if artifact.kind == "build"):
        if name := held_for.get(key):
            click.echo(f"The build {key} stays, with its texts, while it is held back: `kpipe use {name}`.")
        else:
            click.echo(f"The earlier build {key} stays, with its texts: a kept model was trained on it.")
    if needs.resumable_keys:
        click.echo("What failed runs could resume from stays, with its texts. `--unfinished` frees it.")
    if needs.live_keys:
        click.echo("What running flows use stays, with its texts.")
