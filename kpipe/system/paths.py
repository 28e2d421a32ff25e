"""The files that a path, a folder or a glob stands for."""

import glob
from collections.abc import Callable
from pathlib import Path

from kpipe.errors import InputError


def expand(source: str, wanted: Callable[[Path], object], what: str) -> list[Path]:
    """A file itself; else the `wanted` files that a folder holds or a glob matches, hidden ones aside."""
    path = Path(source).expanduser()
    if source and path.exists() and not path.is_dir():
        return [path]
    is_folder = bool(source) and path.is_dir()
    pattern = f"{glob.escape(str(path))}/**" if is_folder else str(path) if source else ""
    found = [Path(name) for name in sorted(glob.glob(pattern, recursive=True))]  # noqa: PTH207
    if files := [file for file in found if file.is_file() and wanted(file)]:
        return files
    raise InputError(f"{source} holds no {what}." if found else f"No such file or folder: {source}")
