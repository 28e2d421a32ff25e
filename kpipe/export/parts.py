"""What a corpus format is given to write."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa


@dataclass(frozen=True)
class Part:
    """Some whole documents of one split.

    Attributes:
        table: A row for each sentence or each document, with the columns that docs/exports.md lists.
            In both, the phrases with their offsets are called `mentions`.
        holds_documents: Whether a row is a document.
        path: Where the split goes, as `data/train`, with no ending.
        number: Rises with each part of a split, for formats that write a file for each.
    """

    table: pa.Table
    holds_documents: bool
    path: Path
    number: int

    def rows(self, *columns: str) -> Iterator[tuple[Any, ...]]:
        """The values of these columns, a row at a time."""
        return zip(*(self.table[column].to_pylist() for column in columns), strict=True)

    def published_table(self) -> pa.Table:
        """The table as users get it, in which a sentence's mentions are called `keyphrases`."""
        return self.table if self.holds_documents else self.table.rename_columns({"mentions": "keyphrases"})
