"""The error for a file that cannot be read, whatever the user's settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from kpipe.errors import InputError

Cause = Literal["damaged", "encrypted", "scanned", "not_utf8", "too_large", "no_text_column"]


class UnreadableFileError(InputError):
    """A fault of one file. In a folder, that file is counted and passed over.

    Args:
        message: Names the file, and says what is wrong with it.
        cause: The `reason` that it has in the `drops` view.
    """

    def __init__(self, message: str, cause: Cause = "damaged") -> None:
        super().__init__(message)
        self.cause = cause


@contextmanager
def library_faults(name: str, kind: str) -> Iterator[None]:
    """Report any error of the block as damage: parsers raise all sorts of errors for a broken file.

    Args:
        name: The file's name.
        kind: What it should have been, such as "Word file".
    """
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise UnreadableFileError(f"{name} is not a readable {kind}: {error}") from error
