"""What the `source` parameter of the Wikipedia flows stands for.

To add a kind of source, write a module with a `Finder` function, and give it a line in `SOURCES`.
"""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

Fetch = Callable[[], Path]  # gets one part of a dump, a MediaWiki XML file, and returns where it lies


@dataclass(frozen=True)
class SourceRequest:
    """What a build asks for, and where a source may keep things until that build has succeeded.

    Attributes:
        source: As the user gave it.
        max_sentences: How many the build wants, if it takes a sample.
        folder: Empty for a new build, and as it was left when a failed build is resumed.
        seed: Decides the sample.
    """

    source: str
    max_sentences: int | None
    folder: Path
    seed: int = 0

    @property
    def notes(self) -> Path:
        """A folder for what a changing source stood for, such as which month's export."""
        return self.folder / "notes"

    @property
    def collected(self) -> Path:
        """A folder for what took long to collect, and stays good whatever makes the build fail."""
        return self.folder / "collected"

    def forget_notes(self) -> None:
        """Make the next try look at the source afresh."""
        shutil.rmtree(self.notes, ignore_errors=True)


# A finder returns what fetches each part of the source, or None if the source is not of its kind.
Finder = Callable[[SourceRequest], list[Fetch] | None]

# Each `Finder` as `module:function`, in the order in which they are asked.
SOURCES = (
    "kpipe.wikipedia.files:find_sample",
    "kpipe.wikipedia.random_pages:find_parts",
    "kpipe.wikipedia.urls:find_parts",
    "kpipe.wikipedia.exports:find_parts",
    "kpipe.wikipedia.files:find_parts",  # last, since anything may be a path
)


def dump_parts(request: SourceRequest) -> list[Fetch]:
    """For each part of the source, what fetches it.

    Raises:
        InputError: There is no such source.
    """
    finders: list[Finder] = [resolve_name(location) for location in SOURCES]
    answers = (find(request) for find in finders)
    return next(parts for parts in answers if parts is not None)
