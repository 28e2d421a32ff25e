"""Writing files so that a reader, or a crash, never meets half of one."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


def write_json(path: Path, value: object) -> None:
    with written_whole(path) as partial:
        partial.write_text(json.dumps(value, indent=1), "utf-8")


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """A hidden name to write a file or folder under. It becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid4().hex}.partial")
    try:
        yield partial
        commit(partial, path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
        partial.unlink(missing_ok=True)


def commit(partial: Path, path: Path) -> None:
    """Rename a file or folder into place, once all of it is on the disk."""
    for written in (*partial.rglob("*"), partial):
        _sync(written)
    partial.replace(path)
    _sync(path.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
