"""`kpipe rm`."""

from typing import TYPE_CHECKING

import click

from kpipe.cli.folders import print_by_kind
from kpipe.errors import InputError

if TYPE_CHECKING:
    from kpipe.storage.names import Space
    from kpipe.storage.removal import Dependent
    from kpipe.storage.store import Store


@click.command()
@click.argument("name")
@click.option("--corpus", is_flag=True, help="Delete the corpus, where a model has the same name.")
@click.option("--model", is_flag=True, help="Delete the model. Give both options to delete both.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@click.option("--dry-run", is_flag=True, help="Only show what would be deleted, and what depends on it.")
def rm(name: str, corpus: bool, model: bool, yes: bool, dry_run: bool) -> None:
    """Delete a corpus or model with all its versions, and the texts that only it has.

    It shows what depends on it, and asks first.
    """
    from kpipe.storage import garbage, runs
    from kpipe.storage.removal import Removal
    from kpipe.storage.store import Store

    store = Store.open()
    runs.mark_crashed(store)
    removal = Removal(store, name, _chosen_spaces(store, name, corpus=corpus, model=model))
    what = f"the {' and the '.join(removal.spaces)} {name!r}"
    with store.lock(garbage.ONE_AT_A_TIME):
        folders, dependents = removal.folders(), removal.dependents()
        if folders:
            print_by_kind("to delete", folders)
        _say_what_depends(what, dependents)
        if dry_run:
            return
        if not yes:
            click.confirm(f"Delete {what}?", abort=True)
        freed, left = removal.carry_out()
    click.echo(f"Deleted {what}, and {len(freed):,} folders.")
    if left:
        click.echo("Some of its texts stay for running or failed flows: see `kpipe gc --unfinished`.")


def _chosen_spaces(store: "Store", name: str, *, corpus: bool, model: bool) -> list["Space"]:
    from kpipe.storage.names import spaces_with

    found = [names.space for names in spaces_with(store, name)]
    is_asked_for: dict[Space, bool] = {"corpus": corpus, "model": model}
    asked = [space for space in is_asked_for if is_asked_for[space]]
    if not asked and len(found) > 1:
        raise InputError(f"{name!r} is both a corpus and a model. Give --corpus, --model, or both.")
    for space in asked:
        if space not in found:
            raise InputError(f"{name!r} is a {found[0]}, and no {space} has that name.")
    return asked or found


def _say_what_depends(what: str, dependents: list["Dependent"]) -> None:
    if not dependents:
        click.echo(f"Nothing depends on {what}.")
        return
    click.echo(f"These depend on {what}. They go on working, and keep the versions they were made from,")
    click.echo("with their texts, in the store until they go too:")
    for each in dependents:
        which = "" if each.is_current else ", but not its current version"
        click.echo(f"  the {each.space} {each.name!r}{which}: kpipe rm {each.name} --{each.space}")
