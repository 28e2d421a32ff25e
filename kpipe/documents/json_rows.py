"""JSON Lines, and JSON files that hold one array of objects."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

from kpipe.documents.columns import GOLD_NAMES, Columns, Row, plain_name
from kpipe.documents.decoding import decode, decoded
from kpipe.documents.faults import UnreadableFileError
from kpipe.errors import InputError


def read_lines(file: BinaryIO, name: str, columns: Columns) -> Iterator[Row]:
    """A row for each line that is not blank."""
    with decoded(file, name) as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                where = f"{name}, line {number},"
                if line.lstrip().startswith("["):
                    raise InputError(
                        f"{where} is not a JSON object. If the file is one array, name it .json."
                    )
                yield _row(_parse(line, where), where, columns)


def read_array(file: BinaryIO, name: str, columns: Columns) -> Iterator[Row]:
    """A row for each object of the array. A lone object is one row, unless it might wrap the real ones."""
    content = _parse(decode(file.read(), name), f"{name} (for JSON lines, name it .jsonl)")
    if isinstance(content, dict):
        for key, value in content.items():
            if value and isinstance(value, list | dict) and plain_name(key) not in GOLD_NAMES:
                raise InputError(
                    f"{name} is an object, not an array of documents. If they are under {key!r}, save "
                    "only that array. If it is one document, put it between [ and ]."
                )
    items = content if isinstance(content, list) else [content]
    for number, item in enumerate(items, 1):
        yield _row(item, f"{name}, item {number},", columns)


def _parse(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UnreadableFileError(f"{where} is not valid JSON: {error}.") from error


def _row(value: Any, where: str, columns: Columns) -> Row:
    if not isinstance(value, dict):
        raise InputError(f"{where} is not a JSON object.")
    if len(set(map(plain_name, value))) < len(value):
        columns.wanted(list(value), where)  # refuses `text` beside `Text`
    return value
