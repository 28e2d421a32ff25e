"""The table of what a command is about to delete."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from kpipe.display.tables import print_table

_N_IDS_SHOWN = 3


def print_by_kind(title: str, folders: list[Path]) -> None:
    """Print a row for each kind among these folders of a store: how many, their size and some ids."""
    by_kind: dict[str, list[Path]] = {}
    for folder in folders:
        by_kind.setdefault(folder.parent.name, []).append(folder)
    rows = [[kind, len(listed), megabytes(listed), _ids(listed)] for kind, listed in by_kind.items()]
    print_table([title, "count", "MB", "ids"], rows)


def megabytes(paths: Iterable[Path]) -> float:
    """The size of these files, and of all files in these folders."""
    n_bytes = 0
    for file in (each for path in paths for each in (path, *path.rglob("*")) if each.is_file()):
        with suppress(FileNotFoundError):  # a download has just ended
            n_bytes += file.stat().st_size
    return n_bytes / 1e6


def _ids(folders: list[Path]) -> str:
    ids = [folder.name.removeprefix("key=") for folder in folders[:_N_IDS_SHOWN]]
    if len(folders) > _N_IDS_SHOWN:
        ids.append("…")
    return ", ".join(ids)
