"""`kpipe sql`."""

import sys
from collections.abc import Iterator
from itertools import islice

import click

from kpipe.cli.signals import interrupting_on_signals
from kpipe.display.tables import print_table
from kpipe.errors import InputError

_TABLE_ROWS = 1000


@click.command()
@click.argument("query")
@click.option(
    "--format", "form", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True
)
def sql(query: str, form: str) -> None:
    """Run SQL over the store. QUERY `-` is read from standard input.

    The views are documents, sentences, keyphrases, candidates, document_keyphrases, terms, builds, drops,
    models, metrics, runs, artifacts and lineage. Try: kpipe sql "DESCRIBE keyphrases"
    """
    import duckdb

    from kpipe.api import connect
    from kpipe.display.queries import print_as_csv, print_as_json, run_query

    text = sys.stdin.read() if query == "-" else query
    try:
        with connect() as connection, interrupting_on_signals(connection.interrupt):
            if form == "table":
                _print_first_rows(*run_query(connection, text))
            else:
                {"csv": print_as_csv, "json": print_as_json}[form](connection, text)
    except duckdb.Error as error:
        names_a_stored_file = "key=" in str(error)
        advice = "\nA file of the store may be damaged: try `kpipe verify`." if names_a_stored_file else ""
        raise InputError(f"{error}{advice}") from error


def _print_first_rows(columns: list[str], rows: Iterator[tuple[object, ...]]) -> None:
    print_table(columns, islice(rows, _TABLE_ROWS))
    if next(rows, None):
        click.echo(
            f"Only the first {_TABLE_ROWS:,} rows are shown. For all, use --format csv or json.", err=True
        )
