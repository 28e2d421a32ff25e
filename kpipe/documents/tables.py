"""From a table's rows to documents, each with an id of its own."""

import re
from collections.abc import Iterable, Iterator

from kpipe.documents.columns import Columns, Row, is_missing, missing_column, plain_name
from kpipe.documents.decoding import not_text
from kpipe.documents.document import Document
from kpipe.errors import InputError

_LARGEST_EXACT_FLOAT = 2**53


def table_documents(rows: Iterable[Row], name: str, columns: Columns, id_prefix: str) -> Iterator[Document]:
    """A document for each row. `id_prefix` goes before the number of a row with no id.

    The rows of a JSON file need not have the same columns, so each is looked at by itself.

    Raises:
        InputError: The text or the id cannot be told for sure. The message calls the file `name`.
    """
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
