"""Streaming documents from files, folders and globs, in any of the `formats`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from kpipe.documents import formats
from kpipe.documents.columns import SHOWN_NAMES, Columns, Row, is_missing, missing_column, plain_name
from kpipe.documents.decoding import decode, not_text
from kpipe.documents.metadata import to_json
from kpipe.errors import InputError
from kpipe.system import paths

__all__ = ["Columns", "Document", "FoundFiles", "decode", "find_files", "read_documents", "read_stream"]

_LARGEST_EXACT_FLOAT = 2**53


class Document(NamedTuple):
    """A text to find keyphrases in.

    Attributes:
        fields: The table's row that it came from, by its columns' `plain_name`, or else its `title`.
        other_columns: That row without the text and the id, by the names as the file has them.
    """

    id: str
    text: str
    fields: Row
    other_columns: Row | None = None

    def metadata(self) -> str:
        """Its `other_columns` as one JSON object. Dates are in ISO form. This never fails."""
        return to_json(self.other_columns or {})

    def shown_fields(self) -> dict[str, str]:
        """Its `title` and `url`, where it has them."""
        values = {name: self.fields.get(name) for name in SHOWN_NAMES}
        return {name: str(value) for name, value in values.items() if not is_missing(value) and value != ""}


class FoundFiles(NamedTuple):
    """What some sources hold.

    Attributes:
        files: Those to read, each under the name that its documents' ids start with.
        unread: How many files in no known format were passed over, by their endings.
    """

    files: dict[str, Path]
    unread: dict[str, int]


def find_files(sources: Sequence[str]) -> FoundFiles:
    """Find the files of some paths, folders and globs, each file once.

    A file's name is its path. If the only source is a folder, it is the path below that folder.

    Raises:
        InputError: A source is not there, or holds no file in a known format.
    """
    endings = ", ".join(ending for each in formats.FORMATS for ending in each.endings)
    wanted: dict[Path, Path] = {}
    others: set[Path] = set()
    for source in sources:
        listing = paths.list_files(source, formats.format_of, f"{endings} file")
        for path in listing.wanted:
            wanted.setdefault(path.resolve(), path)
        others.update(listing.others)

    folder = Path(sources[0]).expanduser()
    is_one_folder = len(sources) == 1 and folder.is_dir()
    files = {
        paths.as_text(path.relative_to(folder) if is_one_folder else path): path for path in wanted.values()
    }
    return FoundFiles(files, paths.count_endings(others - set(files.values())))


def read_documents(files: dict[str, Path], columns: Columns) -> Iterator[Document]:
    """Stream the documents of `files`, as `find_files` names them. An unknown ending means plain text.

    A file that is one document has its name as id. A table's row has its id column, or else its number.

    Raises:
        InputError: A file cannot be read for sure. The message names it, and the cause.
    """
    for name, path in files.items():
        file_format = formats.format_of(path) or formats.format_named("text")
        id_prefix = f"{name}:" if len(files) > 1 else ""
        with path.open("rb") as file:
            yield from read_stream(file, name, file_format, columns, id_prefix)


def read_stream(
    file: BinaryIO, name: str, file_format: formats.DocumentFormat, columns: Columns, id_prefix: str = ""
) -> Iterator[Document]:
    """Stream the documents of one open file. `id_prefix` goes before the number of a row with no id."""
    rows = file_format.read(file, name, columns)
    if file_format.is_table:
        return _table_documents(rows, name, columns, id_prefix)
    return (Document(name, row["text"], row) for row in rows)


def _table_documents(rows: Iterable[Row], name: str, columns: Columns, id_prefix: str) -> Iterator[Document]:
    """The rows of a JSON file need not have the same columns, so each is looked at by itself."""
    first_text_column = first_id_column = None
    n_numbered = 0  # rows that took their number as id, since no id column had been seen
    for number, written in enumerate(rows, 1):
        row = {plain_name(column): value for column, value in written.items()}
        where = f"{name}, row {number}"
        text_column, id_column = columns.find_text(row, where), columns.find_id(row)
        if number == 1 and columns.id and not id_column:
            raise missing_column(columns.id, row, name)
        first_text_column, first_id_column = first_text_column or text_column, first_id_column or id_column
        _require_same_column("text", text_column, first_text_column, where)
        _require_same_column("id", id_column, first_id_column, where)

        given_id = _id_of(row[id_column], where) if id_column else ""
        if not first_id_column:
            document_id, n_numbered = f"{id_prefix}{number}", number
        elif not given_id:
            document_id = f"{id_prefix}row-{number}"  # a bare number may be another row's id
        elif not id_prefix and _is_row_number(given_id, n_numbered):
            raise InputError(f"{where} has the id {given_id}, which row {given_id} took for lack of its own.")
        else:
            document_id = given_id
        left_out = (text_column, id_column, "")
        others = {column: value for column, value in written.items() if plain_name(column) not in left_out}
        yield _checked(Document(document_id, _text_of(row, text_column, where), row, others), where)


def _require_same_column(role: str, column: str | None, earlier: str | None, where: str) -> None:
    if column and column != earlier:
        raise InputError(
            f"{where} has its {role} in {column!r}, but an earlier row in {earlier!r}. "
            f"Name the {role} column, with --{role}-column or `{role}_column`."
        )


def _is_row_number(text: str, n_rows: int) -> bool:
    return bool(re.fullmatch("[1-9][0-9]{0,17}", text)) and int(text) <= n_rows


def _id_of(value: object, where: str) -> str:
    """One blank makes pandas turn a whole column of integers into floats, so `101.0` is the id `101`."""
    if is_missing(value):
        return ""
    if isinstance(value, float) and value.is_integer():
        if abs(value) >= _LARGEST_EXACT_FLOAT:
            raise InputError(f"{where} has the id {value}, a float that has lost digits. Save ids as text.")
        return str(int(value))
    return str(value).strip()


def _text_of(row: Row, column: str, where: str) -> str:
    value = row[column]
    if is_missing(value):
        return ""
    if not isinstance(value, str):
        raise InputError(f"{where}: {column!r} is not text but {value!r:.40}.")
    return value


def _checked(document: Document, where: str) -> Document:
    """JSON can hold half a surrogate pair, which is no character."""
    try:
        for text in (document.id, document.text, *document.shown_fields().values()):
            text.encode()
    except UnicodeError as error:
        raise not_text(where) from error
    return document
