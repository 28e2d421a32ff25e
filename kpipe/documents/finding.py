"""The files of documents that some paths, folders, globs and URLs hold."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kpipe.documents import formats
from kpipe.system import paths

_DATASET_NOTES = ("dataset_info.json", "state.json")


class FoundFiles(NamedTuple):
    """What some sources hold.

    Attributes:
        files: Those to read, each under the name that its documents' ids start with.
        unread: How many files in no known format were passed over, by their endings.
        optional: The names of the files that came with a folder or glob, and were not named themselves.
    """

    files: dict[str, Path]
    unread: dict[str, int]
    optional: frozenset[str]


def find_files(sources: Sequence[str]) -> FoundFiles:
    """Find the files of some paths, folders, globs and URLs, each file once. Remote ones are fetched.

    A file's name is its path or URL. If the only source is a folder, it is the path below that folder.

    Raises:
        InputError: A source is not there, or holds no file in a known format.
    """
    endings = ", ".join(ending for each in formats.FORMATS for ending in each.endings)
    by_target: dict[Path, tuple[str, Path]] = {}
    named: set[Path] = set()
    others: set[Path] = set()
    for source in sources:
        listing = paths.list_files(source, formats.format_of, f"{endings} file")
        for path in listing.wanted:
            if listing.is_file:
                named.add(path.resolve())
            elif is_beside_saved_dataset(path):
                continue
            shown = path.relative_to(listing.folder) if listing.folder and len(sources) == 1 else None
            by_target.setdefault(path.resolve(), (paths.as_text(shown or listing.name_of(path)), path))
        others.update(listing.others)

    files = dict(by_target.values())
    optional = frozenset(name for target, (name, _) in by_target.items() if target not in named)
    return FoundFiles(files, paths.count_endings(others - set(files.values())), optional)


def is_beside_saved_dataset(path: Path) -> bool:
    """Whether Hugging Face's `datasets` keeps this file for itself: its notes, or the cache of a `map`."""
    if path.name in _DATASET_NOTES:
        return any(path.parent.glob("*.arrow"))
    if path.name == "dataset_dict.json":
        return any(path.parent.glob("*/state.json"))
    return path.match("cache-*.arrow") and path.with_name("dataset_info.json").exists()
