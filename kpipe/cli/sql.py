"""`kpipe sql`."""

import json
import math
import sys
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice
from typing import Any

import click

from kpipe.display.tables import print_csv, print_table
from kpipe.errors import InputError

Rows = Iterator[tuple[Any, ...]]

_TABLE_ROWS = 1000
_FETCHED_ROWS = 2048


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

    try:
        with connect() as connection:
            result = connection.execute(sys.stdin.read() if query == "-" else query)
            if result is None or not result.description:
                raise InputError("The query is empty.")
            batches = iter(lambda: result.fetchmany(_FETCHED_ROWS), [])
            # The first rows are fetched at once, so that a query that fails prints nothing.
            rows = chain(next(batches, []), chain.from_iterable(batches))
            columns = [column[0] for column in result.description]
            print_rows = {"table": _as_table, "csv": print_csv, "json": _as_json}[form]
            print_rows(columns, rows)
    except duckdb.Error as error:
        names_a_stored_file = "key=" in str(error)
        advice = "\nA file of the store may be damaged: try `kpipe verify`." if names_a_stored_file else ""
        raise InputError(f"{error}{advice}") from error


def _as_table(columns: list[str], rows: Rows) -> None:
    print_table(columns, islice(rows, _TABLE_ROWS))
    if next(rows, None):
        click.echo(
            f"Only the first {_TABLE_ROWS:,} rows are shown. For all, use --format csv or json.", err=True
        )


def _as_json(columns: list[str], rows: Rows) -> None:
    if repeated := [name for name in columns if columns.count(name) > 1]:
        raise InputError(f"JSON cannot hold two columns named {repeated[0]!r}. Rename one with AS.")
    encode = json.JSONEncoder(default=str).encode
    sys.stdout.write("[")
    separator = ""
    for row in rows:
        record = dict(zip(columns, map(_plain, row), strict=True))
        sys.stdout.write(separator + encode(record))
        separator = ",\n"
    sys.stdout.write("]\n")


def _plain(value: object) -> object:
    """JSON has one kind of number, and no NaN."""
    if isinstance(value, (str, int)):
        return value
    if isinstance(value, Decimal | float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value
