"""DuckDB's own lines of CSV and JSON, against those that Python writes row by row."""

import json
import os

import duckdb
import pytest

from kpipe.display import queries

TEXTS = [
    "",
    "'a",
    "=1+1",
    " \u3000@x",
    "\x1c-a",
    "＝1",
    "-2",
    "+2.5",
    "-٢",
    "-2\n",
    "\tx",
    'a,"b"',
    "a\r\nb",
    "é😀\x7f\\",
]
FLOATS = ["1", "0.1", "-0.0", "1e15", "1e16", "1e-5", "nan", "-nan", "-inf", None]
QUERIES = [
    "SELECT text FROM cells",
    'SELECT text AS "=a\'""é", number, number::FLOAT AS f, n, n::HUGEINT << 70 AS h, n > 3 AS b FROM cells',
    "SELECT to_json(text) AS j, text COLLATE NOACCENT AS c FROM cells ORDER BY n DESC; -- the end",
    "SELECT [text, NULL] AS l, [[number], [], NULL] AS m FROM cells",
    "FROM cells WHERE false",
    "FROM range(5000) ORDER BY 1 DESC",
    "DESCRIBE cells",
]


@pytest.fixture(scope="module")
def connection():
    with duckdb.connect() as connection:
        connection.execute("CREATE TABLE cells (n INTEGER, text VARCHAR, number DOUBLE)")
        rows = [(n, text, FLOATS[n % len(FLOATS)]) for n, text in enumerate(TEXTS)]
        connection.executemany("INSERT INTO cells VALUES (?, ?, ?)", [*rows, (None, None, None)])
        yield connection


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize("print_result", [queries.print_as_csv, queries.print_as_json])
def test_both_ways_give_the_same_text(connection, capsys, print_result, query):
    print_result(connection, query)
    in_duckdb = capsys.readouterr().out
    print_result(connection, f"SELECT 1; {query}")  # two statements cannot stand within another
    assert in_duckdb == capsys.readouterr().out != ""


def test_a_query_that_fails_prints_nothing(connection, capsys):
    with pytest.raises(duckdb.Error, match="convert"):
        queries.print_as_csv(connection, "SELECT text::INTEGER FROM cells")
    assert capsys.readouterr().out == ""


def test_a_query_may_read_a_pipe(connection, capsys):
    reading, writing = os.pipe()
    os.write(writing, b"n\n1\n")
    os.close(writing)
    queries.print_as_json(connection, f"FROM read_csv('/dev/fd/{reading}')")
    os.close(reading)
    assert json.loads(capsys.readouterr().out) == [{"n": 1}]
