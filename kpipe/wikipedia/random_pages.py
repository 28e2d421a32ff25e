"""Random articles from the MediaWiki API, as Sharma and Li collected theirs.

By the API's etiquette: a User-Agent with a contact, one request at a time, `maxlag`, Retry-After,
and no more than 50 pages with content in a reply.
"""

import json
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import httpx
from filelock import FileLock

from kpipe import settings
from kpipe.errors import InputError
from kpipe.system.fetching import check, connect, wait_as_asked
from kpipe.system.progress import progress
from kpipe.system.writing import write_json, written_whole
from kpipe.wikipedia.cleaning import clean_wikitext

DEFAULT_SENTENCES = 20_000
PAUSE_SECONDS = 1.0
_TRIES = 8
_FRUITLESS_BATCHES = 5  # in a row, after which the wiki is taken to have no more
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_QUERY = {
    "action": "query",
    "format": "json",
    "formatversion": "2",
    "maxlag": "5",
    "generator": "random",
    "grnnamespace": "0",
    "grnlimit": "50",
    "prop": "revisions|info",
    "rvprop": "ids|content",
    "rvslots": "main",
}


def collect(folder: Path, n_sentences: int | None) -> Path:
    """A dump of random pages that hold so many sentences. Pages already in `folder` count."""
    if not settings.contact():
        raise InputError(
            "Wikimedia asks API clients for a contact: set KPIPE_CONTACT to your e-mail address or web page."
        )
    dump = folder / "random.xml"
    if not dump.exists():
        _fetch_batches(folder, n_sentences or DEFAULT_SENTENCES)
        _write_dump(folder, dump)
    return dump


def _fetch_batches(folder: Path, wanted: int) -> None:
    seen: set[int] = set()
    saved, fruitless = sorted(folder.glob("batch-*.json")), 0
    with connect(settings.api_url()) as client, progress("Collecting", wanted, "sentences") as bar:
        number = 0
        while len(seen) < wanted and fruitless < _FRUITLESS_BATCHES:
            if number < len(saved):
                pages = json.loads(saved[number].read_bytes())
            else:
                pages = list(_random_pages(client))
                write_json(folder / f"batch-{number:07}.json", pages)
            new = {hash(sentence) for page in pages for sentence in clean_wikitext(page["text"])} - seen
            seen |= new
            bar.update(len(new))
            number, fruitless = number + 1, 0 if new else fruitless + 1


def _random_pages(client: httpx.Client) -> Iterator[dict[str, Any]]:
    """One batch. A reply that grew too large leaves some pages' content to its continuation."""
    continuation: dict[str, str] = {}
    while True:
        reply = _ask(client, _QUERY | continuation)
        for page in reply.get("query", {}).get("pages", []):
            for revision in page.get("revisions", [])[:1]:
                text = revision["slots"]["main"].get("content", "")
                known = {
                    "id": page["pageid"],
                    "title": page["title"],
                    "language": page.get("pagelanguage", "en"),
                }
                yield known | {"revision": revision["revid"], "text": text}
        if "rvcontinue" not in (continuation := reply.get("continue", {})):
            return


def _ask(client: httpx.Client, query: dict[str, str]) -> dict[str, Any]:
    with FileLock(settings.cache_folder() / "api.lock"):  # one at a time, across builds too
        for attempt in range(_TRIES):
            time.sleep(PAUSE_SECONDS)
            response = client.get(settings.api_url(), params=query)
            problem = f"HTTP {response.status_code}"
            if response.status_code != 429 and not response.is_server_error:
                try:
                    reply: dict[str, Any] = check(response).json()
                except json.JSONDecodeError as error:
                    raise InputError(
                        f"{settings.api_url()} is not a MediaWiki API: its reply is not JSON."
                    ) from error
                if "error" not in reply:
                    return reply
                if (problem := reply["error"].get("code")) not in ("maxlag", "ratelimited"):
                    raise InputError(f"{settings.api_url()} refused the query: {reply['error'].get('info')}")
            wait_as_asked(response, default=5 * 2**attempt)
    raise ConnectionError(f"{settings.api_url()} is still busy ({problem}) after {_TRIES} tries.")


def _write_dump(folder: Path, dump: Path) -> None:
    def pages() -> Iterator[dict[str, Any]]:
        return (
            page for batch in sorted(folder.glob("batch-*.json")) for page in json.loads(batch.read_bytes())
        )

    language = next(pages(), {}).get("language", "en")
    base = f"{settings.api_url().rpartition('/')[0]}/index.php?title=Main_Page".replace(
        "/w/index.php?title=", "/wiki/"
    )
    with written_whole(dump) as partial, partial.open("w", encoding="utf-8") as file:
        file.write(
            f"<mediawiki xml:lang={quoteattr(language)}><siteinfo><base>{escape(base)}</base></siteinfo>\n"
        )
        for page in pages():
            title, text = (escape(_NOT_XML.sub("", page[field])) for field in ("title", "text"))
            revision = f"<revision><id>{page['revision']:d}</id><text>{text}</text></revision>"
            file.write(f"<page><title>{title}</title><ns>0</ns><id>{page['id']:d}</id>{revision}</page>\n")
        file.write("</mediawiki>\n")
