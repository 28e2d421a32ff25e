"""The store's own records: JSON files that are read as dataclasses, with times in UTC."""

import json
from dataclasses import asdict, is_dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

from kpipe.errors import InputError
from kpipe.system.progress import printable
from kpipe.system.writing import write_json

T = TypeVar("T")


class DamagedFileError(InputError):
    """One of the store's own records is missing or cannot be read. `path` is the file."""

    def __init__(self, path: Path, cause: str, advice: str = "") -> None:
        super().__init__(path, cause, advice)
        self.path, self.cause, self.advice = path, cause, advice

    def __str__(self) -> str:
        return f"{self.path} is {self.cause}. {self.advice}".strip()


def now() -> str:
    """The time in UTC, as the records write it."""
    return datetime.now(UTC).replace(tzinfo=None).isoformat(timespec="microseconds")


def write_record(path: Path, record: Any) -> None:
    """Write a dataclass as a JSON file, whole or not at all."""
    write_json(path, _as_valid_text(asdict(record)))


def _as_valid_text(value: Any) -> Any:
    """DuckDB reads no JSON that holds an undecodable file name."""
    if isinstance(value, dict):
        return {key: _as_valid_text(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_valid_text(item) for item in value]
    return printable(value) if isinstance(value, str) else value


def read_record(path: Path, record_type: type[T], advice: str = "") -> T:
    """Read a JSON file as a dataclass, and check the type of every field.

    Raises:
        DamagedFileError: If the file is missing or is no such record. The message ends with `advice`.
    """
    try:
        return from_json(json.loads(path.read_bytes()), record_type)
    except FileNotFoundError as error:
        raise DamagedFileError(path, "missing", advice) from error
    except (ValueError, TypeError) as error:
        raise DamagedFileError(path, f"damaged ({error})", advice) from error


def from_json(value: Any, wanted: type[T]) -> T:
    """A JSON value as a dataclass, list, dict, optional or plain type. Unknown fields are ignored.

    Raises:
        TypeError: If the value has another type, or lacks a field.
    """
    return cast("T", _convert(value, wanted))


@cache
def field_types(record_type: type) -> dict[str, Any]:
    """The type of each of a dataclass's fields."""
    return get_type_hints(record_type)


def _convert(value: Any, wanted: Any) -> Any:
    origin, arguments = get_origin(wanted), get_args(wanted)
    if wanted is Any:
        return value
    if origin is UnionType:  # `X | None`
        return None if value is None else _convert(value, arguments[0])
    if origin is list:
        return [_convert(item, arguments[0]) for item in _checked(value, list)]
    if origin is dict:
        return {key: _convert(item, arguments[1]) for key, item in _checked(value, dict).items()}
    if isinstance(wanted, type) and is_dataclass(wanted):
        given, types = _checked(value, dict), field_types(wanted)
        return wanted(**{name: _convert(given[name], types[name]) for name in types if name in given})
    if wanted is float and isinstance(value, int):
        return value
    return _checked(value, wanted)


def _checked(value: Any, wanted: type) -> Any:
    if not isinstance(value, wanted):
        raise TypeError(f"expected {wanted.__name__}, found {type(value).__name__}")
    return value
