"""Random articles from the MediaWiki API, as Sharma and Li collected theirs.

By the API's etiquette: a User-Agent with a contact, one request at a time, `maxlag`, Retry-After,
and no more than 50 pages with content in a reply.
"""

import json
import re
import shutil
import time
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypedDict
from xml.sax.saxutils import escape, quoteattr

import httpx
from filelock import FileLock

from kpipe import settings
from kpipe.corpus.drops import Drops
from kpipe.errors import InputError
from kpipe.system.fetching import check, connect, wait_as_asked
from kpipe.system.hashing import hash_json
from kpipe.system.progress import progress
from kpipe.system.writing import write_json, written_whole
from kpipe.wikipedia.cleaning import clean_page
from kpipe.wikipedia.sources import Fetch, SourceRequest
from kpipe.wikipedia.wiki import DEFAULT_LANGUAGE

DEFAULT_SENTENCES = 20_000
PAUSE_SECONDS = 1.0
_TRIES = 8
# How the codes of errors that may pass start. They come with HTTP 200.
_PASSING_ERRORS = ("maxlag", "ratelimited", "readonly", "internal_api_error_")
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


class _Page(TypedDict):
    id: int
    title: str
    language: str
    revision: int
    text: str


def find_parts(request: SourceRequest) -> list[Fetch] | None:
    """The source `random`. Pages from one API never count towards a build from another."""
    if request.source != "random":
        return None
    folder = request.collected / hash_json(settings.api_url())[:16]
    return [partial(collect, folder, request.max_sentences)]


def collect(folder: Path, n_sentences: int | None) -> Path:
    """Collect random pages until they hold `n_sentences`, and return them as a dump's file.

    Each batch of pages is saved in `folder` as it comes, and counts when this is called again.

    Raises:
        InputError: `KPIPE_CONTACT` is not set, or the API refuses the query.
        ConnectionError: The API cannot be reached, or stays busy.
    """
    if not settings.contact():
        raise InputError(
            "Wikimedia asks API clients for a contact: set KPIPE_CONTACT to your e-mail address or web page."
        )
    dump = folder / "random.xml"
    if not dump.exists():
        if _fetch_batches(folder, n_sentences or DEFAULT_SENTENCES) == 0:
            shutil.rmtree(folder)  # or the next try would give up at the same pages
            raise InputError(f"The random pages from {settings.api_url()} hold no sentence.")
        _write_dump(folder, dump)
    return dump


def _saved_batches(folder: Path) -> Iterator[list[_Page]]:
    return (json.loads(path.read_bytes()) for path in sorted(folder.glob("batch-*.json")))


def _fetch_batches(folder: Path, wanted: int) -> int:
    """Add to the saved batches until they hold `wanted` distinct sentences. Returns how many they hold."""
    seen: set[int] = set()
    saved = _saved_batches(folder)
    n_batches = n_fruitless = 0
    with connect(settings.api_url()) as client, progress("Collecting", wanted, "sentences") as bar:
        while len(seen) < wanted and n_fruitless < _FRUITLESS_BATCHES:
            pages = next(saved, None)
            if pages is None:
                pages = list(_random_pages(client))
                write_json(folder / f"batch-{n_batches:07}.json", pages)
            sentences = chain.from_iterable(
                clean_page(page["text"], Drops(), page["language"]) for page in pages
            )
            new = set(map(hash, sentences)) - seen
            seen |= new
            bar.update(len(new))
            n_batches += 1
            n_fruitless = 0 if new else n_fruitless + 1
    return len(seen)


def _random_pages(client: httpx.Client) -> Iterator[_Page]:
    """One batch. A reply that grew too large leaves some pages' content to its continuation."""
    continuation: dict[str, str] = {}
    while True:
        reply = _ask(client, _QUERY | continuation)
        for page in reply.get("query", {}).get("pages", []):
            if page.get("revisions"):
                revision = page["revisions"][0]
                yield _Page(
                    id=page["pageid"],
                    title=page["title"],
                    language=page.get("pagelanguage", DEFAULT_LANGUAGE),
                    revision=revision["revid"],
                    text=revision["slots"]["main"].get("content", ""),
                )
        continuation = reply.get("continue", {})
        if "rvcontinue" not in continuation:
            return


def _ask(client: httpx.Client, query: dict[str, str]) -> dict[str, Any]:
    """The API's reply. While it is busy, or has a fault that may pass, wait and ask again."""
    url = settings.api_url()
    with FileLock(settings.cache_folder() / "api.lock"):  # one at a time, across builds too
        for attempt in range(_TRIES):
            time.sleep(PAUSE_SECONDS)
            response = client.get(url, params=query)
            if response.status_code == 429 or response.is_server_error:
                problem = f"HTTP {response.status_code}"
            else:
                reply = _parse(check(response))
                if "error" not in reply:
                    return reply
                problem = str(reply["error"].get("code"))
                if not problem.startswith(_PASSING_ERRORS):
                    raise InputError(f"{url} refused the query ({problem}): {reply['error'].get('info')}")
            wait_as_asked(response, default=5 * 2**attempt)
    raise ConnectionError(f"{url} is still busy ({problem}) after {_TRIES} tries.")


def _parse(response: httpx.Response) -> dict[str, Any]:
    try:
        reply = response.json()
    except ValueError:
        reply = None
    if not (isinstance(reply, dict) and isinstance(reply.get("error", {}), dict)):
        raise InputError(f"{settings.api_url()} did not answer with the JSON of a MediaWiki API.")
    return reply


def _write_dump(folder: Path, dump: Path) -> None:
    pages = chain.from_iterable(_saved_batches(folder))
    first = next(pages)
    with written_whole(dump) as unfinished, unfinished.open("w", encoding="utf-8") as file:
        file.write(f"<mediawiki xml:lang={quoteattr(first['language'])}>")
        file.write(f"<siteinfo><base>{escape(_main_page_url())}</base></siteinfo>\n")
        for page in chain([first], pages):
            title, text = (escape(_NOT_XML.sub("", field)) for field in (page["title"], page["text"]))
            revision = f"<revision><id>{page['revision']:d}</id><text>{text}</text></revision>"
            file.write(f"<page><title>{title}</title><ns>0</ns><id>{page['id']:d}</id>{revision}</page>\n")
        file.write("</mediawiki>\n")


def _main_page_url() -> str:
    """Wikimedia has its API under `/w/` and its pages under `/wiki/`. Any wiki has `index.php`."""
    scripts = settings.api_url().rpartition("/")[0]
    if scripts.endswith("/w"):
        return f"{scripts.removesuffix('/w')}/wiki/Main_Page"
    return f"{scripts}/index.php?title=Main_Page"
