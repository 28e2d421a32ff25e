"""`kpipe catalog`."""

import click


@click.command()
def catalog() -> None:
    """Make catalog.duckdb, the views for other DuckDB clients, anew and print its path."""
    from kpipe.storage.catalog import write
    from kpipe.storage.store import Store

    click.echo(write(Store.open().root))
