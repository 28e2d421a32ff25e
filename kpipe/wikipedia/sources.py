"""What the `source` parameter stands for."""

import re
from pathlib import Path

from kpipe import downloads, paths

_DUMP_PART = re.compile(r"(?!.*index).*\.(xml(-p\w+)?|bz2|gz|xz)", re.IGNORECASE)


def dump_parts(source: str) -> list[Path]:
    if source == "sample":
        return [downloads.WIKIPEDIA_SAMPLE.fetch()]
    return paths.expand(source, lambda path: _DUMP_PART.fullmatch(path.name), "MediaWiki XML dump")
