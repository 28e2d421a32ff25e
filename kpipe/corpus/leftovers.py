"""Finding the rows of labels, or of cleaned sentences, whose texts are in none of some corpora."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from kpipe.corpus.database import TEXT_HASH, TextDatabase, parquet, text_database


class KeptTexts:
    """The texts of some corpora, to compare other files with. Get one from `kept_texts`."""

    def __init__(self, database: TextDatabase | None) -> None:
        self._database = database

    def other_rows(self, files: list[Path], text_hash: str = TEXT_HASH) -> Iterator[tuple[Path, list[int]]]:
        """Each file that has rows of other texts, with the numbers of those rows.

        Args:
            files: Parquet files.
            text_hash: The SQL for the hash of a row's text.
        """
        if self._database is None:
            yield from ((file, list(range(pq.read_metadata(file).num_rows))) for file in files)
        elif files:
            columns = f"{text_hash} AS hash, file_index AS file, file_row_number AS row"
            rows = f"SELECT {columns} FROM {parquet(files)}"
            self._database.sql(
                f"""CREATE OR REPLACE TABLE others AS
                SELECT file, row FROM ({rows}) ANTI JOIN texts USING (hash) ORDER BY file"""
            )
            for (file,) in self._database.sql("SELECT DISTINCT file FROM others ORDER BY file").fetchall():
                yield files[file], self._database.value(f"SELECT list(row) FROM others WHERE file = {file}")


@contextmanager
def kept_texts(files: list[Path], scratch: Path) -> Iterator[KeptTexts]:
    """The texts in these files, of which there may be none. DuckDB spills to `scratch`."""
    if not files:
        yield KeptTexts(None)
        return
    with text_database(files, scratch) as database:
        yield KeptTexts(database)


def copy_labels_without(labels: Path, rows: list[int], copy: Path) -> int:
    """Copy a file of labels, with every column but without these rows. Return how many texts are left."""
    table = pq.ParquetFile(labels).read()
    is_kept = np.ones(len(table), bool)
    is_kept[rows] = False
    table = table.filter(is_kept)
    pq.write_table(table, copy, compression="zstd")
    return len(set(table["hash"].to_pylist()))


def share_a_text(files: list[Path], other_files: list[Path], scratch: Path) -> bool:
    """Whether two corpora have any text in common."""
    with text_database(files, scratch) as database:
        others = f"SELECT {TEXT_HASH} AS hash FROM {parquet(other_files)}"
        return bool(database.count(f"texts SEMI JOIN ({others}) USING (hash)"))
