"""From bytes to text. Files are UTF-8, with or without a byte order mark."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO

from kpipe.documents.faults import UnreadableFileError


def decode(data: bytes, name: str) -> str:
    """The text of a whole file. Line ends stay as they are, so that offsets hold in the file.

    Raises:
        InputError: It is not UTF-8 text. The message calls it `name`.
    """
    try:
        text = data.decode("utf-8-sig")
    except UnicodeError as error:
        raise not_text(name) from error
    if "\0" in text:
        raise not_text(name)
    return text


@contextmanager
def decoded(file: BinaryIO, name: str) -> Iterator[TextIO]:
    """Like `decode`, for a file that is read line by line."""
    try:
        with io.TextIOWrapper(file, encoding="utf-8-sig", newline="") as lines:
            yield lines
    except UnicodeError as error:
        raise not_text(name) from error


def not_text(name: str) -> UnreadableFileError:
    """The error for a file in another encoding, or for one that holds no text at all."""
    return UnreadableFileError(
        f"{name} is not UTF-8 text. Save it as UTF-8, or give it the ending of its format.", "not_utf8"
    )
