"""The kinds of file that documents are read from.

To add one, write a module with a `Reader` function, and give it a line in `FORMATS`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import BinaryIO

from kpipe.documents.columns import Columns, Row
from kpipe.documents.unpacking import COMPRESSIONS

# A reader takes an open, seekable file, its name for error messages, and the columns that the user named.
# As it never sees a path, it reads standard input or an unpacked file as well. It yields a row for each
# document. It raises UnreadableFileError for a fault of the file, and InputError where the user must choose.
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
        libraries: The packages whose versions shape its text. With another version, it is read again.
    """

    name: str
    endings: tuple[str, ...]
    reader: str
    is_table: bool = True
    libraries: tuple[str, ...] = ()

    @property
    def is_formatted(self) -> bool:
        """Whether it is one document whose text takes work to get out, and so is worth a core of its own."""
        return not self.is_table and bool(self.libraries)

    @property
    def is_streamed(self) -> bool:
        """Whether it is text that is read line by line, and so may be of any size when it is compressed."""
        return self.name in ("jsonl", "csv", "tsv")

    def read(self, file: BinaryIO, name: str, columns: Columns) -> Iterator[Row]:
        """Call the format's `Reader`."""
        reader: Reader = resolve_name(self.reader)
        return reader(file, name, columns)


TEXT = DocumentFormat("text", (".txt", ".text", ".rst"), "kpipe.documents.text:read", is_table=False)
_MARKDOWN_LIBRARIES = ("markdown-it-py", "mdit-py-plugins", "lxml")
FORMATS = (
    TEXT,
    DocumentFormat(
        "markdown",
        (".md", ".markdown"),
        "kpipe.documents.markdown:read",
        is_table=False,
        libraries=_MARKDOWN_LIBRARIES,
    ),
    DocumentFormat(
        "html",
        (".html", ".htm", ".xhtml"),
        "kpipe.documents.html:read",
        is_table=False,
        libraries=("lxml", "w3lib"),
    ),
    DocumentFormat("pdf", (".pdf",), "kpipe.documents.pdf:read", is_table=False, libraries=("pypdfium2",)),
    DocumentFormat(
        "word", (".docx",), "kpipe.documents.word:read", is_table=False, libraries=("python-docx",)
    ),
    DocumentFormat("jsonl", (".jsonl", ".ndjson"), "kpipe.documents.json_rows:read_lines"),
    DocumentFormat("json", (".json",), "kpipe.documents.json_rows:read_array"),
    DocumentFormat("csv", (".csv",), "kpipe.documents.delimited:read_csv"),
    DocumentFormat("tsv", (".tsv",), "kpipe.documents.delimited:read_tsv"),
    DocumentFormat(
        "excel",
        (".xlsx", ".xlsm", ".xls", ".ods"),
        "kpipe.documents.excel:read",
        libraries=("python-calamine",),
    ),
    DocumentFormat("parquet", (".parquet",), "kpipe.documents.arrow:read_parquet"),
    DocumentFormat("arrow", (".arrow", ".arrows", ".feather"), "kpipe.documents.arrow:read_arrow"),
)


def compression_of(path: Path) -> str | None:
    """The ending that says how a file is compressed, such as `.gz`, if it has one."""
    ending = path.suffix.lower()
    return ending if ending in COMPRESSIONS else None


def without_compression(path: Path) -> Path:
    """`test.jsonl.gz` as `test.jsonl`."""
    return path.with_suffix("") if compression_of(path) else path


def format_of(path: Path) -> DocumentFormat | None:
    """The format that the ending of a file's name stands for, compressed or not, if there is one."""
    name = without_compression(path).name.lower()
    return next((each for each in FORMATS if name.endswith(each.endings)), None)


def format_named(name: str) -> DocumentFormat:
    """The format with this `name`, which must be one of `FORMATS`."""
    return {each.name: each for each in FORMATS}[name]
