"""Wikimedia's monthly content exports."""

import json
import re
import shutil
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kpipe import settings
from kpipe.errors import InputError
from kpipe.system.fetching import check, connect, describe_size, download, serves_ranges, size_of
from kpipe.system.hashing import hash_json
from kpipe.system.progress import say
from kpipe.system.writing import write_json
from kpipe.wikipedia.excerpts import Stretch, bytes_to_fetch, choose_stretches, fetch_excerpt
from kpipe.wikipedia.sources import Fetch, SourceRequest

_MONTHS_BACK = 24
_MONTHS_CACHED = 2  # the one before may still be in use by another build
_WIKI_NAME = re.compile(r"[a-z][a-z_]*(wiki(books|news|quote|source|versity|voyage)?|wiktionary)")
_CHECKSUM_LINE = re.compile(r"^([0-9a-f]{64}) [ *](?:\./)?([\w.-]+\.bz2)\s*$", re.MULTILINE)


class Part(NamedTuple):
    """One file of a month's export. `month` is its first day, as in `2026-03-01`. `size` is 0 if unknown."""

    wiki: str
    month: str
    name: str
    sha256: str
    size: int = 0

    @property
    def url(self) -> str:
        """Its address."""
        return f"{_folder_url(self.wiki, self.month)}/{self.name}"

    @property
    def folder(self) -> Path:
        """Where the cache keeps its month."""
        return settings.cache_folder() / "dumps" / self.wiki / self.month

    def fetch(self) -> Path:
        """Download it unless it is in the cache, and clear older months out of the cache."""
        path = download(self.url, self.folder, sha256=self.sha256)
        _clear_older_months(self.folder)
        return path


def find_parts(request: SourceRequest) -> list[Fetch] | None:
    """A wiki's name, such as `enwiki`: its newest export, or the one that a resumed build began with.

    For a small sample of a large export, that is one file of pages from all over it. The month and the
    size of the download are said on standard error.
    """
    if not _names_a_wiki(request.source):
        return None
    noted = request.notes / "export.json"
    if not noted.exists():
        write_json(noted, newest_export(request.source))
    parts = [Part(*fields) for fields in json.loads(noted.read_bytes())]
    if stretches := _stretches_for(request, parts):
        target = (
            parts[0].folder / f"{request.source}-{parts[0].month}-{hash_json([parts, stretches])[:12]}.xml.gz"
        )
        about = f"For this sample, about {describe_size(bytes_to_fetch(stretches))} of it will be downloaded."
        _announce(parts, "This sample of it is in the cache." if target.exists() else about)
        return [partial(_fetch_stretches, parts, stretches, target)]
    missing = [part for part in parts if not (part.folder / part.name).exists()]
    _announce(parts, f"{_total_size(missing)} will be downloaded." if missing else "It is in the cache.")
    return [part.fetch for part in parts]


def _names_a_wiki(source: str) -> bool:
    return bool(_WIKI_NAME.fullmatch(source)) and not Path(source).exists()


def language_in_name(source: str) -> str | None:
    """The language of a wiki whose name begins with a code of two letters: `fr` for `frwiki`."""
    code = source.partition("wik")[0]
    return code if len(code) == 2 and _names_a_wiki(source) else None


def export_of(path: Path) -> str | None:
    """Which export a fetched file is from, as in `enwiki's export of 2026-03-01`. None for any other file."""
    month, wiki = path.parent, path.parent.parent
    is_export = (settings.cache_folder() / "dumps" / wiki.name / month.name).resolve() == month
    return f"{wiki.name}'s export of {month.name}" if is_export else None


def _stretches_for(request: SourceRequest, parts: list[Part]) -> list[Stretch] | None:
    sizes = [part.size for part in parts]
    if request.max_sentences is None or not all(sizes):
        return None
    stretches = choose_stretches(sizes, request.max_sentences, request.seed)
    with connect(parts[0].url) as client:
        return stretches if stretches and serves_ranges(client, parts[0].url) else None


def _fetch_stretches(parts: list[Part], stretches: list[Stretch], target: Path) -> Path:
    fetch_excerpt([part.url for part in parts], [part.size for part in parts], stretches, target)
    _clear_older_months(target.parent)
    return target


def _announce(parts: list[Part], plan: str) -> None:
    say(f"Taking {parts[0].wiki}'s export of {parts[0].month} ({_total_size(parts)}). {plan}")


def _total_size(parts: list[Part]) -> str:
    files = "1 file" if len(parts) == 1 else f"{len(parts)} files"
    sizes = [part.size for part in parts]
    return f"{describe_size(sum(sizes))} in {files}" if all(sizes) else f"{files} of unknown size"


def _clear_older_months(current: Path) -> None:
    for old in sorted(current.parent.glob("????-??-01"))[:-_MONTHS_CACHED]:
        if old.name < current.name:
            shutil.rmtree(old, ignore_errors=True)


def newest_export(wiki: str) -> list[Part]:
    """The parts of the latest complete month, in page order. A month is complete once it has checksums.

    Raises:
        InputError: The last two years have no complete export of this wiki.
    """
    today = datetime.now(UTC)
    with connect(settings.dumps_url()) as client:
        for back in range(_MONTHS_BACK):
            year, index = divmod(12 * today.year + today.month - 1 - back, 12)
            month = f"{year}-{index + 1:02}-01"
            response = client.get(f"{_folder_url(wiki, month)}/SHA256SUMS")
            if response.status_code == 404:
                continue
            listed = _CHECKSUM_LINE.findall(check(response).text)
            if listed:
                parts = [Part(wiki, month, name, sha256) for sha256, name in listed]
                parts.sort(key=_numbers_in_name)
                return [part._replace(size=size_of(client, part.url)) for part in parts]
    raise InputError(
        f"{wiki!r} is no file, and {settings.dumps_url()} has no complete export of such a wiki."
    )


def _numbers_in_name(part: Part) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", part.name)]


def _folder_url(wiki: str, month: str) -> str:
    return f"{settings.dumps_url()}/other/mediawiki_content_current/{wiki}/{month}/xml/bzip2"
