"""The kinds of file that documents are read from.

To add one, write a module with a `Reader` function, and give it a line in `FORMATS`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import BinaryIO

from kpipe.documents.columns import Columns, Row

# A reader takes an open, seekable file, its name for error messages, and the columns that the user named.
# As it never sees a path, it reads standard input or an unpacked file as well. It yields a row for each
# document, and raises InputError for a file that it cannot read for sure.
Reader = Callable[[BinaryIO, str, Columns], Iterator[Row]]


@dataclass(frozen=True)
class DocumentFormat:
    """A kind of file.

    Attributes:
        name: What `kpipe extract --stdin` calls it.
        endings: Of its files' names, in lower case.
        reader: Its `Reader`, as `module:function`. The module is imported when a file needs it.
        is_table: A table has a row for each document, with columns that the user may name. Any other
            file is one document: its reader yields one row, with `text` and perhaps `title`.
    """

    name: str
    endings: tuple[str, ...]
    reader: str
    is_table: bool = True

    def read(self, file: BinaryIO, name: str, columns: Columns) -> Iterator[Row]:
        """Call the format's `Reader`."""
        reader: Reader = resolve_name(self.reader)
        return reader(file, name, columns)


FORMATS = (
    DocumentFormat("text", (".txt", ".text", ".md", ".rst"), "kpipe.documents.text:read", is_table=False),
    DocumentFormat("jsonl", (".jsonl", ".ndjson"), "kpipe.documents.json_rows:read_lines"),
    DocumentFormat("json", (".json",), "kpipe.documents.json_rows:read_array"),
    DocumentFormat("csv", (".csv",), "kpipe.documents.delimited:read_csv"),
    DocumentFormat("tsv", (".tsv",), "kpipe.documents.delimited:read_tsv"),
    DocumentFormat("parquet", (".parquet",), "kpipe.documents.arrow:read_parquet"),
    DocumentFormat("arrow", (".arrow", ".arrows", ".feather"), "kpipe.documents.arrow:read_arrow"),
)


def format_of(path: Path) -> DocumentFormat | None:
    """The format that the ending of a file's name stands for, if there is one."""
    name = path.name.lower()
    return next((each for each in FORMATS if name.endswith(each.endings)), None)


def format_named(name: str) -> DocumentFormat:
    """The format with this `name`, which must be one of `FORMATS`."""
    return {each.name: each for each in FORMATS}[name]
