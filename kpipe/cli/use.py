"""`kpipe use`."""

from typing import TYPE_CHECKING

import click

from kpipe.display.tables import print_table

if TYPE_CHECKING:
    from kpipe.storage.versions import Version


@click.command()
@click.argument("name")
@click.argument("artifact_id", metavar="[ID]", required=False)
def use(name: str, artifact_id: str | None) -> None:
    """Point a corpus's or model's name at an earlier version, or at one that was held back.

    Without ID, list them. The start of an ID is enough. What one run held back is accepted together.
    """
    from kpipe.storage.held import Move, move_together
    from kpipe.storage.store import Store
    from kpipe.storage.versions import version_with_id, versions_of

    store = Store.open()
    kept = []
    for version in versions_of(store, name):
        if version.artifact.is_whole():
            kept.append(version)
        elif version.artifact.folder.exists():
            damage = version.artifact.describe_damage()
            click.echo(f"{version.artifact.key} cannot be used: {damage}.", err=True)
    if artifact_id is None:
        print_table([name, "id", "made (UTC)", ""], map(_row, kept))
        for reason in dict.fromkeys(" ".join(version.held.reasons) for version in kept if version.held):
            click.echo(f"Held back. {reason}")
        return
    chosen = version_with_id(kept, name, artifact_id)
    if chosen.held:
        moves = chosen.held.moves
    else:
        moves = [Move(chosen.space, name, chosen.artifact.kind, chosen.artifact.key)]
    move_together(store, moves)
    for move in moves:
        click.echo(f"The {move.space} {move.name!r} is now {move.key}.")


def _row(version: "Version") -> list[str]:
    state = "" if version.state == "earlier" else str(version.state)
    return [version.space, version.artifact.key, version.artifact.manifest.created_at[:19], state]
