"""Plain text files."""

from collections.abc import Iterator
from typing import BinaryIO

from kpipe.documents.columns import Columns, Row
from kpipe.documents.decoding import decode


def read(file: BinaryIO, name: str, columns: Columns) -> Iterator[Row]:
    """The whole file as one document."""
    yield {"text": decode(file.read(), name)}
