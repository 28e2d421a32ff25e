"""Dumps as files: the user's own, and the small sample that kpipe fetches once."""

import re

from kpipe.system import downloads, paths
from kpipe.wikipedia.sources import Fetch, SourceRequest

_DUMP_PART = re.compile(r"(?!.*index).*\.(xml(-p\w+)?|bz2|gz|xz)", re.IGNORECASE)


def find_sample(request: SourceRequest) -> list[Fetch] | None:
    """The source `sample`: about a hundred English articles."""
    return [downloads.WIKIPEDIA_SAMPLE.fetch] if request.source == "sample" else None


def find_parts(request: SourceRequest) -> list[Fetch]:
    """A file, or the files of a folder or glob that are named like parts of a dump.

    Raises:
        InputError: There is none.
    """
    files = paths.expand(request.source, lambda path: _DUMP_PART.fullmatch(path.name), "MediaWiki XML dump")
    return [file.absolute for file in files]
