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
    for line in tree(by_id[0] if by_id else spaces_with(store, name)[-1].history(name)[-1]).lines():
        click.echo(shown(line))
