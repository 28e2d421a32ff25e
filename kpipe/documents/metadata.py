"""A table's cells as JSON, whatever their types."""

import datetime
import json
import math
from contextlib import suppress
from decimal import Decimal
from typing import Any

from kpipe.documents.columns import Row

MAX_DEPTH = 50  # of lists and objects within a cell


def to_json(row: Row) -> str:
    """The row as one JSON object. Dates are in ISO form, and what JSON cannot hold, such as NaN, is null."""
    text = json.dumps(_plain(row, depth=0), ensure_ascii=False)
    return text.encode(errors="replace").decode()  # JSON input can hold half a surrogate pair


def _plain(value: Any, depth: int) -> object:
    if value is None or isinstance(value, str | int):
        return value
    if depth > MAX_DEPTH:
        return None
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, depth + 1) for item in value]
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, bytes):
        return _text_or_none(value)
    if hasattr(value, "as_py"):
        return _plain(_from_arrow(value), depth)
    return str(value)


def _text_or_none(data: bytes) -> str | None:
    """Older programs write text as bytes. Other bytes, such as an image's, are of no use in a query."""
    with suppress(UnicodeError):
        return data.decode()
    return None


def _from_arrow(cell: Any) -> object:
    """Arrow has values that Python's types lack: nanoseconds, and years after 9999."""
    import pyarrow as pa

    with suppress(pa.ArrowException, ArithmeticError, LookupError, ValueError):
        return cell.as_py(maps_as_pydicts="strict")
    with suppress(pa.ArrowException, ValueError):
        text = cell.cast(pa.string()).as_py()
        return text.replace(" ", "T", 1) if pa.types.is_timestamp(cell.type) else text
    return None
