"""`kpipe use`."""

import click

from kpipe.display.tables import print_table
from kpipe.errors import unknown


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
    for _, artifact in known:
        if artifact.folder.exists() and not artifact.is_whole():
            click.echo(f"{artifact.key} cannot be used: {artifact.describe_damage()}.", err=True)
    kept = [(names, artifact) for names, artifact in known if artifact.is_whole()]
    if artifact_id is None:
        rows = [
            [
                names.space,
                artifact.key,
                artifact.manifest.created_at[:19],
                "current" if artifact == names.history(name)[-1] else "",
            ]
            for names, artifact in kept
        ]
        print_table([name, "id", "made (UTC)", ""], rows)
        return
    matches = [(names, artifact) for names, artifact in kept if artifact.key.startswith(artifact_id)]
    if len(matches) != 1:
        raise unknown(f"build or model of {name!r}:", artifact_id, [artifact.key for _, artifact in kept])
    ((names, artifact),) = matches
    names.point(name, artifact)
    click.echo(f"The {names.space} {name!r} is now {artifact.key}.")
