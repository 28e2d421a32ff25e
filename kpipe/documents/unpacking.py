"""Compressed files, and the limits on how large one may become."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any, BinaryIO

from kpipe.documents.faults import UnreadableFileError, library_faults

MAX_UNPACKED_BYTES = 200_000_000
MAX_RATIO = 100  # a table may pass that size while it is at most this many times its packed size

# By ending, what opens such a file, as `module:function`.
COMPRESSIONS = {".gz": "gzip:open", ".bz2": "bz2:open", ".xz": "lzma:open", ".zst": "backports.zstd:open"}


@contextmanager
def unpacked(file: BinaryIO, name: str, ending: str, *, is_table: bool) -> Iterator[BinaryIO]:
    """The content of a compressed file, unpacked as it is read.

    Reading it raises `UnreadableFileError` if it is damaged, or once it passes the limits.

    Args:
        file: The compressed file.
        name: What errors call it.
        ending: One of `COMPRESSIONS`.
        is_table: Whether it holds many documents, and so may be larger.
    """
    with resolve_name(COMPRESSIONS[ending])(file) as stream:
        yield io.BufferedReader(_CheckedStream(stream, file, name, is_table), 1 << 16)


def check_zip(file: BinaryIO, name: str, *, is_table: bool) -> None:
    """Check the sizes that a Word or Excel file gives for its parts. A Word file's pictures count as a table.

    Raises:
        UnreadableFileError: They pass the limits.
    """
    from zipfile import ZipFile

    with ZipFile(file) as archive:
        parts = archive.infolist()
    n_packed = file.seek(0, io.SEEK_END)
    _check_size(name, sum(part.file_size for part in parts), n_packed, is_table=True)
    _check_size(
        name, sum(part.file_size for part in parts if part.filename.endswith(".xml")), n_packed, is_table
    )
    file.seek(0)


def _check_size(name: str, n_unpacked: int, n_packed: int, is_table: bool) -> None:
    if n_unpacked <= MAX_UNPACKED_BYTES or (is_table and n_unpacked <= MAX_RATIO * n_packed):
        return
    limit = f"{MAX_UNPACKED_BYTES / 1e6:g} MB"
    if is_table:
        limit += f" and over {MAX_RATIO} times its size"
    raise UnreadableFileError(f"{name} unpacks to over {limit}, which is the limit.", "too_large")


class _CheckedStream(io.RawIOBase):
    def __init__(self, stream: BinaryIO, packed: BinaryIO, name: str, is_table: bool) -> None:
        self._stream, self._packed, self._name, self._is_table = stream, packed, name, is_table

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        with library_faults(self._name, "compressed file"):
            return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        with library_faults(self._name, "compressed file"):
            data = self._stream.read(len(buffer))
        _check_size(self._name, self._stream.tell(), self._packed.tell(), self._is_table)
        buffer[: len(data)] = data
        return len(data)
