"""Writing files so that a reader, or a crash, never meets half of one."""

import json
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from kpipe.errors import InputError


def write_json(path: Path, value: object) -> None:
    """Write a JSON file of kpipe's own, whole or not at all."""
    with written_whole(path) as partial:
        partial.write_text(json.dumps(value, indent=1), "utf-8")


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Give a hidden name to write a file or folder under. It replaces `path` if the block succeeds.

    This is for kpipe's own files. For a path that a user gave, see `written_output`.
    """
    partial = _hidden_name_beside(path)
    try:
        yield partial
        commit(partial, path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
        partial.unlink(missing_ok=True)


@contextmanager
def written_output(path: Path) -> Iterator[Path]:
    """Give the name under which to write a command's output, which the user wants at `path`.

    A file or folder appears only if the block succeeds, with the permissions and the owner of the one
    that it replaces. A symbolic link is followed, and stays a link. A pipe or a device is written to
    directly, and stays what it is.

    Raises:
        InputError: `path` is there and the user may not write to it.
    """
    target = Path(os.path.realpath(path))
    try:
        replaced = path.stat()
    except FileNotFoundError:
        replaced = None
    if replaced and not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only.")
    if replaced and not (target.is_file() or target.is_dir()):
        yield path
        return
    # Until the output has its permissions, a private folder keeps others from reading it.
    private = _hidden_name_beside(target)
    try:
        private.mkdir(mode=0o700)
        partial = private / target.name
        yield partial
        if target.exists():
            _copy_permissions(target, partial)
        commit(partial, target)
    finally:
        shutil.rmtree(private, ignore_errors=True)


def commit(partial: Path, path: Path) -> None:
    """Rename a file or folder into place, once all of it is on the disk."""
    for written in (*partial.rglob("*"), partial):
        _sync(written)
    partial.replace(path)
    _sync(path.parent)


def _hidden_name_beside(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{uuid4().hex}.partial")


def _copy_permissions(old: Path, new: Path) -> None:
    """Let nobody read `new` who could not read `old`."""
    status = old.stat()
    with suppress(OSError):  # only a member may choose a group, and only root an owner
        os.chown(new, -1, status.st_gid)
        os.chown(new, status.st_uid, -1)
    shutil.copystat(old, new)  # the mode and the access control list, but also the times
    os.utime(new)
    if new.stat().st_gid != status.st_gid:
        new.chmod(stat.S_IMODE(status.st_mode) & ~stat.S_IRWXG)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
