"""Refusing a source that changes while it is read, which would be stored under the wrong hash."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kpipe.errors import InputError
from kpipe.system.hashing import hash_file


@contextmanager
def unchanged(hashes: dict[Path, str]) -> Iterator[None]:
    """Make sure that the block read these files with these hashes.

    Raises:
        InputError: If a file has another hash afterwards, or was written to during the block. This
            replaces any error of the block, which half of a file may well have caused.
    """
    stamps = {path: _stamp(path) for path in hashes}

    def check() -> None:
        for path, sha256 in hashes.items():
            stamp = _stamp(path)
            if stamp is None or stamp != stamps[path] or hash_file(path) != sha256:
                raise InputError(f"{path} changed while it was read. Run this again once it stays as it is.")

    try:
        yield
    except Exception:
        check()
        raise
    check()


def _stamp(path: Path) -> tuple[int, int] | None:
    """What shows that a file was written or replaced, even if its old content is back. None if it is gone."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns
