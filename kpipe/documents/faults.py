"""The error for a file that cannot be read, whatever the user's settings."""

from typing import Literal

from kpipe.errors import InputError

Cause = Literal["damaged", "encrypted", "scanned", "not_utf8", "too_large", "no_text_column", "no_permission"]


class UnreadableFileError(InputError):
    """A fault of one file. In a folder, that file is counted and passed over.

    Args:
        message: Names the file, and says what is wrong with it.
        cause: The `reason` that it has in the `drops` view.
    """

    def __init__(self, message: str, cause: Cause = "damaged") -> None:
        super().__init__(message)
        self.cause = cause
