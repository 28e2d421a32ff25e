"""The files of a brat corpus, whether they lie in folders or in zips."""

import re
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath

from kpipe.errors import InputError
from kpipe.scienceie.data.faults import Faults
from kpipe.system import paths

# For each file's path within the corpus, a function that reads it. A zip counts as a folder.
Entries = dict[PurePosixPath, Callable[[], bytes]]

MAX_ENTRY_BYTES = 100_000_000
_SUFFIXES = (".ann", ".txt", ".xml")
_SPLIT_NAMES = {"train": "train(ing)?", "dev": "dev(el|elopment)?|val(id|idation)?", "test": "test(ing)?"}


def find_files(source: str) -> dict[str, Path]:
    """The brat files and zips of a folder, file or glob, by their paths below it.

    Where there are named splits, a zip outside them, such as a scorer's, is not data.

    Raises:
        InputError: If the source holds no such file.
    """
    files = paths.expand(
        source, lambda path: path.suffix.lower() in (*_SUFFIXES, ".zip"), "brat files or zips"
    )
    given = Path(source).expanduser()
    base = given if given.is_dir() else given.parent
    named = {
        (path.relative_to(base) if path.is_relative_to(base) else path).as_posix(): path for path in files
    }
    in_a_split = {name for name in named if split_of(PurePosixPath(name))}
    if not in_a_split:
        return named
    return {name: path for name, path in named.items() if name in in_a_split or path.suffix != ".zip"}


def read_entries(files: dict[str, Path], faults: Faults) -> Entries:
    """The `.ann`, `.txt` and `.xml` files among `files` and inside their zips, in order of their paths.

    A zip that does not open is added to `faults`. Reading an entry that is damaged, or over
    `MAX_ENTRY_BYTES`, raises `InputError`.
    """
    entries: Entries = {}
    loose = {PurePosixPath(name).parts[-2:] for name in files}
    for name, path in files.items():
        if path.suffix.lower() != ".zip":
            entries[PurePosixPath(name)] = path.read_bytes
            continue
        with faults.collect():
            archive = _open_zip(path)
            for info in archive.infolist():
                # A zip that was unpacked where it lies must not count twice.
                if PurePosixPath(info.filename).parts[-2:] not in loose:
                    entries[PurePosixPath(name, info.filename.lstrip("/"))] = partial(_unzip, archive, info)
    return {
        name.with_suffix(name.suffix.lower()): read
        for name, read in sorted(entries.items())
        if _is_data(name)
    }


def split_of(name: PurePosixPath) -> str | None:
    """`train`, `dev` or `test`, by the nearest folder or zip with such a word in its name; or None."""
    containers = name.parts if name.suffix == ".zip" else name.parts[:-1]
    for part in reversed(containers):
        for split, pattern in _SPLIT_NAMES.items():
            if re.search(rf"(?<![a-z])({pattern})(?![a-z])", part.lower()):
                return split
    return None


def _is_data(name: PurePosixPath) -> bool:
    is_hidden = "__MACOSX" in name.parts or name.name.startswith(".")
    return name.suffix.lower() in _SUFFIXES and not is_hidden


def _open_zip(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise InputError(f"{path} is not a zip file, or is cut short.") from error


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.file_size > MAX_ENTRY_BYTES:
        raise InputError(
            f"{info.filename} in {archive.filename} is over the limit of {MAX_ENTRY_BYTES:,} bytes."
        )
    try:
        return archive.read(info)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"{info.filename} in {archive.filename} is damaged: {error}") from error
