"""`kpipe sql`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from kpipe.display.tables import print_csv, print_table
from kpipe.errors import InputError

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

_TABLE_ROWS = 1000


@click.command()
@click.argument("query")
@click.option(
    "--format", "form", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True
)
def sql(query: str, form: str) -> None:
    """Run SQL over the store. QUERY `-` is read from standard input.

    The views are sentences, keyphrases, document_keyphrases, builds, drops, models, metrics, runs,
    artifacts and lineage. Try: kpipe sql "DESCRIBE keyphrases"
    """
    import duckdb

    from kpipe.api import connect

    try:
        with connect() as connection:
            connection.execute("SET enable_progress_bar = false")
            result: DuckDBPyRelation | None = connection.sql(sys.stdin.read() if query == "-" else query)
            if result is not None:
                {"table": _as_table, "csv": _as_csv, "json": _as_json}[form](result)
    except duckdb.Error as error:
        advice = "\nA file of the store may be damaged: try `kpipe verify`." if "key=" in str(error) else ""
        raise InputError(f"{error}{advice}") from error


def _rows(result: "DuckDBPyRelation") -> Iterator[tuple[Any, ...]]:
    """The first rows are fetched at once, so that a query that fails prints nothing."""
    from itertools import chain

    first = result.fetchmany(2048)
    return chain(first, chain.from_iterable(iter(lambda: result.fetchmany(2048), [])) if first else ())


def _as_table(result: "DuckDBPyRelation") -> None:
    rows = result.fetchmany(_TABLE_ROWS + 1)
    print_table(result.columns, rows[:_TABLE_ROWS])
    if len(rows) > _TABLE_ROWS:
        click.echo(
            f"Only the first {_TABLE_ROWS:,} rows are shown. For all, use --format csv or json.", err=True
        )


def _as_csv(result: "DuckDBPyRelation") -> None:
    print_csv(result.columns, _rows(result))


def _as_json(result: "DuckDBPyRelation") -> None:
    rows = _rows(result.query("_result", "SELECT to_json(_result) FROM _result"))
    sys.stdout.write("[")
    for i, (row,) in enumerate(rows):
        sys.stdout.write(f",\n{row}" if i else row)
    sys.stdout.write("]\n")
