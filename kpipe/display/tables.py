"""Printing rows for people, and as CSV for programs and spreadsheets."""

import csv
import re
import sys
from collections.abc import Iterable, Mapping, Sequence

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")
FORMULA = re.compile(r"\s*[=+@\-＝＋＠－]|[\t\r]")  # how one starts; the wide signs count in East Asia
NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. Cells wrap in a terminal; in a pipe each row is one line, however long."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for i, name in enumerate(columns):
        is_number = any(isinstance(row[i], int | float) for row in rows)
        table.add_column(Text(shown(name)), justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(shown(value)) for value in row))
    Console(width=None if sys.stdout.isatty() else 100_000).print(table)


def print_records(records: Sequence[Mapping[str, object]]) -> None:
    """Print a table with a row for each record, and a column for each key that any of them has."""
    columns = list(dict.fromkeys(column for record in records for column in record))
    print_table(columns, [[record.get(column) for column in columns] for record in records])


def shown(value: object) -> str:
    """A value on one line, with nothing in it that a terminal would obey."""
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.1f}"
    return "" if value is None else _CONTROLS.sub(" ", str(value))


def print_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print CSV in which no text can run as a formula in a spreadsheet.

    Text that starts like a formula gets an apostrophe before it, and so does text that starts with an
    apostrophe. So `cell.removeprefix("'")` gives back every cell exactly.
    """
    writer = csv.writer(sys.stdout)
    writer.writerow(map(_inert, columns))
    writer.writerows(map(_inert, row) for row in rows)


def _inert(value: object) -> object:
    if not isinstance(value, str):
        return value
    is_formula = FORMULA.match(value) and not NUMBER.fullmatch(value)
    return f"'{value}" if is_formula or value.startswith("'") else value
