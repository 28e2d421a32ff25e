"""`kpipe lineage`."""

import click

from kpipe.display.tables import shown


@click.command()
@click.argument("name")
def lineage(name: str) -> None:
    """Draw what a model, a corpus or an artefact's id was made from, back to the source."""
    from kpipe.storage.lineage import tree
    from kpipe.storage.names import spaces_with
    from kpipe.storage.store import Store

    store = Store.open()
    by_id = [artifact for artifact in store.artifacts() if artifact.key == name]
    if by_id:
        artifact = by_id[0]
    else:
        names = spaces_with(store, name)[-1]  # a model comes before a corpus of the same name
        artifact = names.history(name)[-1]
    for line in tree(artifact).lines():
        click.echo(shown(line))
