"""The files of a brat corpus, whether they lie in folders or in zips."""

import re
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath

from kpipe.errors import InputError
from kpipe.system import paths

Entries = dict[PurePosixPath, Callable[[], bytes]]

MAX_ENTRY_BYTES = 100_000_000
_SUFFIXES = (".ann", ".txt", ".xml")
_SPLIT_NAMES = {"train": "train(ing)?", "dev": "dev(el|elopment)?|val(id|idation)?", "test": "test(ing)?"}


def find_files(source: str) -> dict[str, Path]:
    """By their paths below the source. Zips beside the splits' own, such as a scorer's, are not data."""
    files = paths.expand(
        source, lambda path: path.suffix.lower() in (*_SUFFIXES, ".zip"), "brat files or zips"
    )
    base = folder if (folder := Path(source).expanduser()).is_dir() else folder.parent
    named = {
        (path.relative_to(base) if path.is_relative_to(base) else path).as_posix(): path for path in files
    }
    has_splits = any(split_of(PurePosixPath(name)) for name in named)
    return {
        n: p
        for n, p in named.items()
        if not (has_splits and p.suffix == ".zip" and not split_of(PurePosixPath(n)))
    }


def read_entries(files: dict[str, Path]) -> Entries:
    entries: Entries = {}
    for name, path in files.items():
        if path.suffix.lower() != ".zip":
            entries[PurePosixPath(name)] = path.read_bytes
            continue
        try:
            archive = zipfile.ZipFile(path)
        except zipfile.BadZipFile as error:
            raise InputError(f"{path} is not a zip file, or is cut short.") from error
        # A zip that was unpacked where it lies must not count twice.
        unpacked = {PurePosixPath(other).parts[-2:] for other in files}
        for info in archive.infolist():
            if PurePosixPath(info.filename).parts[-2:] not in unpacked:
                entries[PurePosixPath(name, info.filename.lstrip("/"))] = partial(_unzip, archive, info)
    return {
        name.with_suffix(name.suffix.lower()): read
        for name, read in sorted(entries.items())
        if name.suffix.lower() in _SUFFIXES and "__MACOSX" not in name.parts and not name.name.startswith(".")
    }


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.file_size > MAX_ENTRY_BYTES:
        raise InputError(
            f"{info.filename} in {archive.filename} is over the limit of {MAX_ENTRY_BYTES:,} bytes."
        )
    try:
        return archive.read(info)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"{archive.filename} is damaged: {error}") from error


def split_of(name: PurePosixPath) -> str | None:
    containers = name.parts if name.suffix == ".zip" else name.parts[:-1]
    for part in reversed(containers):
        for split, pattern in _SPLIT_NAMES.items():
            if re.search(rf"(?<![a-z])({pattern})(?![a-z])", part.lower()):
                return split
    return None
