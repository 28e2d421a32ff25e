"""Wikimedia's monthly content exports."""

import json
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from kpipe import settings
from kpipe.errors import InputError
from kpipe.system.fetching import check, connect, download
from kpipe.system.writing import write_json
from kpipe.wikipedia.sources import Fetch, SourceRequest

_MONTHS_BACK = 24
_MONTHS_CACHED = 2  # the one before may still be in use by another build
_WIKI_NAME = re.compile(r"[a-z][a-z_]*(wiki(books|news|quote|source|versity|voyage)?|wiktionary)")
_CHECKSUM_LINE = re.compile(r"^([0-9a-f]{64}) [ *](?:\./)?([\w.-]+\.bz2)\s*$", re.MULTILINE)


class Part(NamedTuple):
    """One file of a month's export. `month` is its first day, as in `2026-03-01`."""

    wiki: str
    month: str
    name: str
    sha256: str

    def fetch(self) -> Path:
        """Download it unless it is in the cache, and clear older months out of the cache."""
        months = settings.cache_folder() / "dumps" / self.wiki
        path = download(
            f"{_folder_url(self.wiki, self.month)}/{self.name}", months / self.month, sha256=self.sha256
        )
        for old in sorted(months.glob("????-??-01"))[:-_MONTHS_CACHED]:
            if old.name < self.month:
                shutil.rmtree(old, ignore_errors=True)
        return path


def find_parts(request: SourceRequest) -> list[Fetch] | None:
    """A wiki's name, such as `enwiki`: its newest export, or the one that a resumed build began with."""
    if not _WIKI_NAME.fullmatch(request.source) or Path(request.source).exists():
        return None
    noted = request.notes / "export.json"
    if not noted.exists():
        write_json(noted, newest_export(request.source))
    return [Part(*fields).fetch for fields in json.loads(noted.read_bytes())]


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
                return sorted(parts, key=_numbers_in_name)
    raise InputError(
        f"{wiki!r} is no file, and {settings.dumps_url()} has no complete export of such a wiki."
    )


def _numbers_in_name(part: Part) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", part.name)]


def _folder_url(wiki: str, month: str) -> str:
    return f"{settings.dumps_url()}/other/mediawiki_content_current/{wiki}/{month}/xml/bzip2"
