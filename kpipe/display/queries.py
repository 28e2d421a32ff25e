"""Printing the result of a SQL query as CSV or JSON.

Where the columns hold text, numbers and booleans, DuckDB writes each line itself, on all cores. Any other
result is written row by row in Python. Both ways give the same text.
"""

import codecs
import json
import math
import re
import sys
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain
from operator import itemgetter
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection
from duckdb.sqltypes import DuckDBPyType

from kpipe.display.tables import FORMULA, NUMBER, print_csv
from kpipe.errors import InputError
from kpipe.system.sql import sql_literal

Rows = Iterator[tuple[Any, ...]]
Columns = list[tuple[str, DuckDBPyType]]

_FETCHED_ROWS = 2048
_INTEGERS = {
    sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint", "hugeint")
}
_FLOATS = {"float", "double"}
_CONTROL_ESCAPE = re.compile(r"\\(?:\\|u00..)")  # or an escaped backslash, which begins none
_JSON_ESCAPES = "kpipe.json"


def run_query(connection: DuckDBPyConnection, query: str) -> tuple[list[str], Rows]:
    """Run SQL, and give the names of its columns and a stream of its rows.

    Raises:
        InputError: If the query is empty.
    """
    result = connection.execute(query)
    if result is None or not result.description:
        raise InputError("The query is empty.")
    return [column[0] for column in result.description], chain.from_iterable(_batches(result))


def print_as_csv(connection: DuckDBPyConnection, query: str) -> None:
    """Print a query's result as `print_csv` does."""
    columns = _columns_of_select(connection, query)
    if not columns or not all(_is_simple(sql_type) for _, sql_type in columns):
        print_csv(*run_query(connection, query))
        return
    cells = [_csv_cell(f"#{number}", sql_type) for number, (_, sql_type) in enumerate(columns, 1)]
    if len(cells) == 1:  # or else an empty cell would make a blank line
        cells = [f"""coalesce(nullif({cells[0]}, ''), '""')"""]
    blocks = _blocks_of_lines(connection, query, f"concat({_between(cells, ',')})", "\r\n")
    print_csv([name for name, _ in columns], [])
    sys.stdout.writelines(f"{block}\r\n" for block in blocks)


def print_as_json(connection: DuckDBPyConnection, query: str) -> None:
    """Print a query's result as one array of objects, a line for each, in ASCII.

    Raises:
        InputError: If two columns have one name.
    """
    columns = _columns_of_select(connection, query)
    blocks: Iterator[str]
    if columns and all(_is_simple(_innermost(sql_type)) for _, sql_type in columns):
        names = [name for name, _ in columns]
        members = [
            f"{sql_literal(f'{json.dumps(name)}: ')}, {_json_value(f'#{number}', sql_type)}"
            for number, (name, sql_type) in enumerate(columns, 1)
        ]
        line = f"concat('{{', {_between(members, ', ')}, '}}')"
        blocks = map(_in_ascii, _blocks_of_lines(connection, query, line, ",\n"))
    else:
        names, rows = run_query(connection, query)
        encode = json.JSONEncoder(default=str).encode
        blocks = (encode(dict(zip(names, map(_plain, row), strict=True))) for row in rows)
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"JSON cannot hold two columns named {repeated[0]!r}. Rename one with AS.")
    sys.stdout.write(f"[{next(blocks, '')}")
    sys.stdout.writelines(f",\n{block}" for block in blocks)
    sys.stdout.write("]\n")


def _batches(result: DuckDBPyConnection) -> Iterator[list[tuple[Any, ...]]]:
    """The first is fetched at once, so that a query that fails prints nothing."""
    first = result.fetchmany(_FETCHED_ROWS)
    return chain([first], iter(lambda: result.fetchmany(_FETCHED_ROWS), [])) if first else iter([])


def _columns_of_select(connection: DuckDBPyConnection, query: str) -> Columns | None:
    """The columns of a query that can stand within another, found without running it. Else None."""
    may_read_a_pipe = "/dev/" in query  # which finding the columns would empty
    kinds = [statement.type for statement in connection.extract_statements(query)]
    if kinds != [duckdb.StatementType.SELECT] or may_read_a_pipe:
        return None
    relation = connection.sql(query)
    return list(zip(relation.columns, relation.types, strict=True))


def _blocks_of_lines(connection: DuckDBPyConnection, query: str, line: str, separator: str) -> Iterator[str]:
    """The expression `line` for each of the query's rows, many of them joined at a time."""
    result = connection.execute(f"SELECT {line} FROM query({sql_literal(query)})")
    return (separator.join(map(itemgetter(0), batch)) for batch in _batches(result))


def _is_simple(sql_type: DuckDBPyType) -> bool:
    return sql_type.id in ("varchar", "boolean", *_INTEGERS, *_FLOATS)


def _innermost(sql_type: DuckDBPyType) -> DuckDBPyType:
    return _innermost(sql_type.child) if sql_type.id == "list" else sql_type


def _csv_cell(value: str, sql_type: DuckDBPyType) -> str:
    """SQL for a value's cell, which is NULL where the value is."""
    if sql_type.id in _INTEGERS:
        return f"{value}::VARCHAR"
    if sql_type.id in _FLOATS:
        return f"if(isnan({value}), 'nan', {value}::DOUBLE::VARCHAR)"
    if sql_type.id == "boolean":
        return f"CASE {value} WHEN true THEN 'True' WHEN false THEN 'False' END"
    text = f"""{value}::VARCHAR COLLATE "binary" """
    first = f"ascii({text})"  # which settles most cells with no pattern
    inert = f"""CASE
        WHEN {first} BETWEEN {ord("A")} AND {ord("z")} OR {first} BETWEEN {ord("0")} AND {ord("9")}
        THEN {text}
        WHEN starts_with({text}, '''') OR (
            regexp_matches({text}, {_in_re2(f"^(?:{FORMULA.pattern})")})
            AND NOT regexp_full_match({text}, {_in_re2(NUMBER.pattern)})
        ) THEN '''' || {text} ELSE {text} END"""
    needs_quotes = " OR ".join(f"contains({text}, {sql_literal(mark)})" for mark in ',"\r\n')
    return f"""if({needs_quotes}, '"' || replace({inert}, '"', '""') || '"', {inert})"""


def _json_value(value: str, sql_type: DuckDBPyType) -> str:
    """SQL for a value as JSON."""
    if sql_type.id == "list":
        items = f"list_transform({value}, lambda item: {_json_value('item', sql_type.child)})"
        written = f"'[' || array_to_string({items}, ', ') || ']'"
    elif sql_type.id in _FLOATS:
        written = f"CASE WHEN isfinite({value}) THEN {value}::DOUBLE::VARCHAR END"
    elif sql_type.id == "varchar":
        written = f"to_json({value} || '')::VARCHAR"  # a column of type JSON is text too
    else:
        written = f"{value}::VARCHAR"
    return f"coalesce({written}, 'null')"


def _plain(value: object) -> object:
    """JSON has one kind of number, and no NaN."""
    if isinstance(value, (str, int)):
        return value
    if isinstance(value, Decimal | float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _in_ascii(written: str) -> str:
    """DuckDB's JSON with Python's escapes: for all that is not printable ASCII, and in small letters."""
    written = _CONTROL_ESCAPE.sub(lambda escape: escape[0].lower(), written)
    return written.encode("ascii", _JSON_ESCAPES).decode().replace("\x7f", r"\u007f")


def _escape_for_json(error: Any) -> tuple[str, int]:
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error(_JSON_ESCAPES, _escape_for_json)


def _in_re2(pattern: str) -> str:
    """One of Python's patterns as a literal for DuckDB, whose spaces and digits are those of ASCII alone."""
    return sql_literal(pattern.replace(r"\s", r"[\s\pZ\v\x1c-\x1f\x85]").replace(r"\d", r"\p{Nd}"))


def _between(expressions: list[str], separator: str) -> str:
    return f", {sql_literal(separator)}, ".join(expressions)
