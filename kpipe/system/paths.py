"""The files that a path, a folder, a glob or a URL stands for."""

import glob
import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from kpipe.errors import InputError
from kpipe.system.urls import is_url


class Listing(NamedTuple):
    """The files of a source, in order of their paths.

    Attributes:
        wanted: Those to read. Of a remote source, they are the copies in the cache.
        others: The rest.
        folder: The source itself, if it is a folder.
        is_file: Whether the source is one file, named outright.
        urls: Of a remote source, each file's address without credentials.
    """

    wanted: list[Path]
    others: list[Path]
    folder: Path | None = None
    is_file: bool = False
    urls: dict[Path, str] | None = None

    def name_of(self, file: Path) -> str:
        """What the user knows a file as: its path, or its address."""
        return self.urls[file] if self.urls else str(file)


def expand(source: str, wanted: Callable[[Path], object], what: str) -> list[Path]:
    """The wanted files of `list_files`, for a caller that has no use for the others."""
    return list_files(source, wanted, what).wanted


def list_files(source: str, wanted: Callable[[Path], object], what: str) -> Listing:
    """List a file, the files at any depth of a folder, or those that a glob matches.

    Hidden files are passed over. Symbolic links are followed, and a file that several lead to comes once.

    Args:
        source: A path, a glob or a URL. A file that is named outright is always wanted.
        wanted: Tells by its path whether a file is to be read.
        what: What a wanted file is called in an error, such as "JSONL file".

    Raises:
        InputError: There is no wanted file, or one is a link that leads nowhere.
        ConnectionError: A remote source could not be fetched.
    """
    if is_url(source):
        return _list_remote_files(source, wanted, what)
    path = Path(source).expanduser()
    if not source:
        raise InputError("No such file or folder: the path is empty.")
    if path.exists() and not path.is_dir():
        return Listing([path], [], is_file=True)
    pattern = Path(glob.escape(str(path)), "**") if path.is_dir() else path
    matches = set(_matches(pattern))
    if not matches and not path.is_dir():
        raise InputError(f"No such file or folder: {source}")

    files = [match for match in matches if not match.is_dir()]
    to_read = {file for file in files if wanted(file) and (file.is_file() or not file.exists())}
    if broken := [file for file in to_read if not file.exists()]:
        raise InputError(f"{min(broken)} is a link that leads nowhere.")
    others = _each_once(file for file in files if file not in to_read)
    if not to_read:
        raise _holds_none(source, what, others)
    return Listing(_each_once(to_read), others, path if path.is_dir() else None)


def _list_remote_files(url: str, wanted: Callable[[Path], object], what: str) -> Listing:
    from kpipe.system.remote import mirror

    urls, folder, is_file = mirror(url, wanted)
    to_read = {file for file in urls if is_file or wanted(file)}
    others = sorted(set(urls) - to_read, key=str)
    if not to_read:
        raise _holds_none(url, what, others)
    return Listing(sorted(to_read, key=str), others, folder, is_file, urls)


def _holds_none(source: str, what: str, others: list[Path]) -> InputError:
    only = f", only {describe_endings(count_endings(others))}" if others else ""
    return InputError(f"{source} holds no {what}{only}.")


def count_endings(files: Iterable[Path]) -> dict[str, int]:
    """How many of the files have each ending, the commonest first: `{".pdf": 2, "(no ending)": 1}`."""
    endings = sorted(as_text(file.suffix.lower()) or "(no ending)" for file in files)
    return dict(Counter(endings).most_common())


def describe_endings(counts: dict[str, int]) -> str:
    """The result of `count_endings` in words: `2 .pdf, 1 .docx`."""
    return ", ".join(f"{count:,} {ending}" for ending, count in counts.items())


def as_text(name: str | Path) -> str:
    r"""A file's name as text that can be stored and printed. A byte that is not UTF-8 shows as `\xe9`."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def _matches(pattern: Path) -> Iterator[Path]:
    """What `glob` gives. Its own `**` would go round a loop of links, so that part is walked here."""
    if "**" not in pattern.parts:
        yield from map(Path, glob.glob(str(pattern)))  # noqa: PTH207
        return
    split = pattern.parts.index("**")
    above, below = Path(*pattern.parts[:split]), pattern.parts[split + 1 :] or ("*",)
    for top in filter(Path.is_dir, _matches(above)):
        for folder in _folders(top):
            yield from _matches(Path(glob.escape(str(folder)), *below))


def _folders(top: Path) -> Iterator[Path]:
    """A folder and all below it, each once. Links wait until last, so that a folder keeps its own name."""
    waiting, seen = deque([top]), set()
    while waiting:
        folder = waiting.popleft()
        if folder.resolve() in seen:
            continue
        seen.add(folder.resolve())
        yield folder
        with os.scandir(folder) as entries:
            names = sorted(entry.name for entry in entries if not entry.name.startswith("."))
        for child in filter(Path.is_dir, map(folder.joinpath, names)):
            if child.is_symlink():
                waiting.append(child)
            else:
                waiting.appendleft(child)


def _each_once(files: Iterable[Path]) -> list[Path]:
    """Of the paths that lead to one file, the one with the fewest links in it."""
    routes: dict[str, list[Path]] = {}
    for file in files:
        routes.setdefault(os.path.realpath(file), []).append(file)
    kept = [paths[0] if len(paths) == 1 else min(paths, key=_directness) for paths in routes.values()]
    return sorted(kept, key=str)


def _directness(path: Path) -> tuple[int, str]:
    return sum(step.is_symlink() for step in (path, *path.parents)), str(path)
