"""Queries over a corpus's text files, in a scratch DuckDB that spills to disk past a memory cap.

Only hashes and row numbers are ever grouped or sorted, so memory does not grow with the text.
"""

import errno
import glob
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from kpipe.system.sql import sql_literal

# A document is labelled under its title. A wiki's sentence, which has a revision, is labelled alone.
TEXT_HASH = (
    "md5(CASE WHEN revision_id IS NULL THEN concat(nullif(title, '') || chr(0), text) ELSE text END)::UUID"
)
_MIN_MEMORY_BYTES = 160_000_000
_MEMORY_BYTES_PER_ROW = 16  # what grouping and sorting on disk need in memory
_ROWS_PER_FILE = 2**32


def text_hash(text: str, title: str | None = None) -> bytes:
    """The 16 bytes by which the labels of a text under its title are found: `TEXT_HASH`, in Python."""
    return hashlib.md5((f"{title}\0{text}" if title else text).encode(), usedforsecurity=False).digest()


class TextDatabase:
    """Has a view `texts`: the files' rows, each with the `hash` of its text and its `location`.

    A location is one number for the row's file (`part`) and its place there. Get one of these from
    `text_database`.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection, files: list[Path]) -> None:
        self.sql = connection.sql
        self.files = files
        self.sql(
            f"""CREATE VIEW all_texts AS SELECT *, {TEXT_HASH} AS hash, file_index::BIGINT AS part,
                part * {_ROWS_PER_FILE} + file_row_number AS location FROM {parquet(files)};
                CREATE VIEW texts AS FROM all_texts"""
        )

    def keep_language(self, languages: Path, code: str) -> None:
        """Narrow `texts` to those in one language, by a file from `write_languages`."""
        own = f"SELECT hash FROM ({one_language_each(languages)}) WHERE language = {sql_literal(code)}"
        self.sql(f"CREATE OR REPLACE VIEW texts AS FROM all_texts WHERE hash IN ({own})")

    def value(self, query: str) -> Any:
        """The first column of the query's first row."""
        return self.sql(query).fetchall()[0][0]

    def count(self, table: str) -> int:
        """The number of rows of a table, or of any `FROM` clause."""
        return int(self.value(f"SELECT count(*) FROM {table}"))

    def rows_at(self, table: str) -> Iterator[pa.Table]:
        """The rows at the table's `location`s, in order, a file at a time."""

        def locations_by_file() -> Iterator[np.ndarray]:
            for batch in self.sql(f"SELECT location FROM {table} ORDER BY 1").to_arrow_reader(65_536):
                locations = batch["location"].to_numpy()
                yield from np.split(locations, np.flatnonzero(np.diff(locations // _ROWS_PER_FILE)) + 1)

        for part, of_part in groupby(locations_by_file(), lambda locations: locations[0] // _ROWS_PER_FILE):
            rows = np.concatenate(list(of_part)) % _ROWS_PER_FILE
            yield pq.ParquetFile(self.files[part]).read().take(rows)


@contextmanager
def text_database(files: list[Path], scratch: Path) -> Iterator[TextDatabase]:
    """A database over one or more files of texts, which spills to a temporary folder in `scratch`."""
    sizes = [(found.num_rows, found.row_group(0).total_byte_size) for found in map(pq.read_metadata, files)]
    n_rows = sum(rows for rows, _ in sizes)
    largest = max(size for _, size in sizes)
    memory = max(_MIN_MEMORY_BYTES, _MEMORY_BYTES_PER_ROW * n_rows, 8 * largest)
    scratch.mkdir(parents=True, exist_ok=True)
    limits = {"memory_limit": f"{memory}B", "threads": str(max(1, memory // 250_000_000))}
    with (
        TemporaryDirectory(dir=scratch) as spill,
        scratch_connection(temp_directory=spill, **limits) as connection,
    ):
        yield TextDatabase(connection, files)


@contextmanager
def scratch_connection(**settings: str | int) -> Iterator[duckdb.DuckDBPyConnection]:
    """An empty DuckDB with these settings.

    Raises:
        OSError: For a disk error, with an `errno` that tells a full disk from a passing fault.
    """
    try:
        with duckdb.connect(config=dict(settings)) as connection:
            yield connection.execute("SET enable_progress_bar = false")
    except duckdb.IOException as error:
        raise OSError(errno.ENOSPC if "No space" in str(error) else errno.EIO, str(error)) from error


def parquet(files: list[Path]) -> str:
    """The SQL that reads these files."""
    listed = ", ".join(sql_literal(glob.escape(str(path))) for path in files)
    return f"read_parquet([{listed}], hive_partitioning = false)"


def one_language_each(languages: Path, among: str = "true") -> str:
    """The SQL for each `hash` that meets a condition, and its `language`. Copies of a text share one."""
    return f"SELECT hash, min(language) AS language FROM {parquet([languages])} WHERE {among} GROUP BY hash"
