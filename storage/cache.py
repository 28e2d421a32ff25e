"""Clearing the download cache. Only what kpipe put there goes, whatever else the folder holds."""

import shutil
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from kpipe import settings
from kpipe.storage import runs
from kpipe.storage.store import Store
from kpipe.system.downloads import WIKIPEDIA_SAMPLE

_UNPACKED = ("??_core_*-*.*.[0-9]", WIKIPEDIA_SAMPLE.name)  # spaCy's pipelines, and the sample
_FOLDERS = ("downloads/" + "[0-9a-f]" * 16, "dumps/*/????-??-01")  # each for one URL, or one export


@dataclass(frozen=True)
class Download:
    """A download's files, whole or partial, and the locks that are held while they are fetched."""

    paths: list[Path]
    locks: list[Path]


def find_downloads() -> list[Download]:
    """The downloads in `KPIPE_CACHE`, with the copies of remote sources."""
    cache = settings.cache_folder()
    found = [Download([path], [Path(f"{path}.lock")]) for name in _UNPACKED for path in cache.glob(name)]
    for folder in (folder for pattern in _FOLDERS for folder in cache.glob(pattern)):
        if any(folder.glob("*.conda")):  # it is being unpacked, under another lock, and is deleted after
            continue
        locks = [*folder.glob(".*.lock"), *folder.glob("lock")]
        if paths := sorted(set(folder.glob("*")) - set(locks)):
            found.append(Download(paths, locks))
    return found


def clear(store: Store, downloads: list[Download]) -> list[Download]:
    """Delete the downloads, and return those that went.

    One that is being fetched stays. All stay while a flow of this store runs, since it may have fetched
    a file that it has yet to read. Lock files stay too: another process may be waiting on one.
    """
    cleared: list[Download] = []
    if not downloads:
        return cleared
    with TemporaryDirectory(dir=settings.cache_folder(), prefix="trash-") as trash, store.lock("gc"):
        if any(run.state == "running" for run in runs.read_runs(store)):
            return cleared
        for number, download in enumerate(downloads):
            with suppress(Timeout), ExitStack() as locks:
                for lock in download.locks:
                    locks.enter_context(FileLock(lock).acquire(blocking=False))
                for path in filter(Path.exists, download.paths):
                    shutil.move(path, Path(trash, f"{number}-{path.name}"))  # so no folder is seen half gone
                cleared.append(download)
    return cleared
