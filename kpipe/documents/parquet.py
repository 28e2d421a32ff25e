"""Parquet files."""

from collections.abc import Iterator
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from kpipe.documents.columns import Columns, Row, plain_name
from kpipe.errors import InputError

_BATCH_ROWS = 256


def read(file: BinaryIO, name: str, columns: Columns) -> Iterator[Row]:
    """The rows, streamed. A column that kpipe has no use for is not decoded: its values are `None`."""
    try:
        parquet = pq.ParquetFile(file)
        names = parquet.schema_arrow.names
        wanted = [names[position] for position in columns.wanted(names, name).values()]
        blank_row = dict.fromkeys(map(plain_name, names))
        for batch in parquet.iter_batches(_BATCH_ROWS, columns=wanted or names[:1]):
            for row in batch.select(wanted).to_pylist():
                yield blank_row | {plain_name(column): value for column, value in row.items()}
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{name} is not a readable Parquet file: {error}") from error
