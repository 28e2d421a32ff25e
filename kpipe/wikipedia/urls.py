"""A dump at a web address."""

from functools import partial
from pathlib import Path

from kpipe.errors import InputError
from kpipe.system.fetching import download
from kpipe.wikipedia.sources import Fetch, SourceRequest

_COMPRESSED_STARTS = (b"BZh", b"\x1f\x8b", b"\xfd7zXZ")
_START_BYTES = 1 << 16


def find_parts(request: SourceRequest) -> list[Fetch] | None:
    """An `http` or `https` URL. A new build asks the server if it has changed; a resumed one does not."""
    if not request.source.lower().startswith(("http://", "https://")):
        return None
    return [partial(_download_once, request.source, request.notes / "downloaded")]


def _download_once(url: str, mark: Path) -> Path:
    path = download(url, fixed=mark.exists(), validate=_require_dump)
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.touch()
    return path


def _require_dump(path: Path) -> None:
    """Keep an error page out of the cache. The reader of dumps finds any other damage."""
    with path.open("rb") as file:
        start = file.read(_START_BYTES)
    has_root = b"<mediawiki" in start.replace(b"\0", b"")  # UTF-16 has zeros between the letters
    if not (has_root or start.startswith(_COMPRESSED_STARTS)):
        raise InputError("it is not a MediaWiki XML dump.")
