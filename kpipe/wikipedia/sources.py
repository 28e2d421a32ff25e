"""What the `source` parameter stands for."""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from kpipe.system import downloads, paths
from kpipe.system.fetching import download
from kpipe.system.writing import write_json
from kpipe.wikipedia import exports, random_pages

_DUMP_PART = re.compile(r"(?!.*index).*\.(xml(-p\w+)?|bz2|gz|xz)", re.IGNORECASE)
_WIKI = re.compile(r"[a-z][a-z_]*(wiki(books|news|quote|source|versity|voyage)?|wiktionary)")


def dump_parts(source: str, max_sentences: int | None, resolved: Path) -> list[Callable[[], Path]]:
    """For each part of the source, what fetches it.

    What a changing source stood for is noted in `resolved`, a folder that is new for each build and
    the same when a build is resumed.
    """
    if source == "sample":
        return [downloads.WIKIPEDIA_SAMPLE.fetch]
    if source == "random":
        return [partial(random_pages.collect, resolved, max_sentences)]
    if re.match(r"https?://", source, re.IGNORECASE):
        return [partial(_download_once, source, resolved / "downloaded")]
    if _WIKI.fullmatch(source) and not Path(source).exists():
        if not (noted := resolved / "export.json").exists():
            write_json(noted, exports.newest_export(source))
        return [exports.Part(*part).fetch for part in json.loads(noted.read_bytes())]
    files = paths.expand(source, lambda path: _DUMP_PART.fullmatch(path.name), "MediaWiki XML dump")
    return [file.absolute for file in files]


def _download_once(url: str, mark: Path) -> Path:
    path = download(url, fixed=mark.exists())
    mark.touch()
    return path
