"""Parquet and Arrow files. A dataset that Hugging Face's `save_to_disk` wrote is a folder of the latter."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from kpipe.documents.columns import Columns, Row, distinct_names
from kpipe.documents.faults import UnreadableFileError

_BATCH_ROWS = 256
_FAULTS = (pa.ArrowException, OSError, UnicodeError)


def read_parquet(file: BinaryIO, name: str, columns: Columns) -> Iterator[Row]:
    """The rows, streamed. If a column that kpipe does not need cannot be decoded, the rest still can."""
    with _reported(name, "Parquet"):
        parquet = pq.ParquetFile(file)
        names = parquet.schema_arrow.names
        needed = [names[position] for position in columns.wanted(names, name).values()]
        n_rows = 0
        try:
            for row in _rows(parquet.iter_batches(_BATCH_ROWS), name, columns):
                yield row
                n_rows += 1
        except _FAULTS:
            batches = parquet.iter_batches(_BATCH_ROWS, columns=needed or names)
            yield from islice(_rows(batches, name, columns), n_rows, None)


def read_arrow(file: BinaryIO, name: str, columns: Columns) -> Iterator[Row]:
    """The rows of Arrow's file format, also called Feather, or of its stream format."""
    is_file_format = file.read(6) == b"ARROW1"
    file.seek(0)
    with _reported(name, "Arrow"):
        if is_file_format:
            reader = pa.ipc.open_file(file)
            batches = map(reader.get_batch, range(reader.num_record_batches))
        else:
            batches = pa.ipc.open_stream(file)
        yield from _rows(batches, name, columns)


def _rows(batches: Iterable[pa.RecordBatch], name: str, columns: Columns) -> Iterator[Row]:
    """The cells of columns that kpipe does not need stay Arrow's, until `Document.metadata` asks for them."""
    for batch in batches:
        batch.validate(full=False)
        needed = columns.wanted(batch.schema.names, name).values()
        names = distinct_names(batch.schema.names)
        for start in range(0, len(batch), _BATCH_ROWS):
            arrays = batch.slice(start, _BATCH_ROWS).columns
            cells = [array.to_pylist() if i in needed else array for i, array in enumerate(arrays)]
            yield from (dict(zip(names, row, strict=True)) for row in zip(*cells, strict=True))


@contextmanager
def _reported(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        raise UnreadableFileError(f"{name} is not a readable {kind} file: {error}") from error
