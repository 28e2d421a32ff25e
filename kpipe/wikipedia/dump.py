"""Streaming the articles of a MediaWiki XML dump, plain or compressed, in bounded memory."""

import lzma
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from xml.parsers import expat

import pyarrow as pa

from kpipe.corpus.drops import Drop, Drops
from kpipe.errors import InputError
from kpipe.wikipedia.wiki import Namespaces, wiki_or_default

MAX_PAGE_CHARACTERS = 4_000_000  # MediaWiki itself refuses a page over 2 MB
MAX_DEPTH = 16  # the export schema nests five deep
_READ_BYTES = 1 << 21
# Arrow's streams never take Python's lock, so they can run beside the cleaning.
_DECOMPRESSORS: dict[str, Any] = {
    ".bz2": partial(pa.CompressedInputStream, compression="bz2"),
    ".gz": partial(pa.CompressedInputStream, compression="gzip"),
    ".xz": lzma.open,
}
_NAMESPACE_KEYS = {"6": "file", "10": "template", "14": "category"}
_FIELDS = {
    ("siteinfo", "base"): "base",
    ("namespaces", "namespace"): "namespace_name",
    ("page", "title"): "title",
    ("page", "ns"): "namespace",
    ("page", "id"): "page_id",
    ("revision", "id"): "revision_id",
    ("revision", "timestamp"): "timestamp",
    ("revision", "text"): "text",
}


class _Revision(NamedTuple):
    """The fields are in the order that makes the newest revision the greatest."""

    timestamp: str = ""
    revision_id: int = 0
    text: str = ""


class Page(NamedTuple):
    """An article, at its newest revision."""

    page_id: int
    title: str
    revision_id: int
    wikitext: str


class Dump:
    """Iterates over a dump's articles, each at its newest revision, and counts the other pages.

    Args:
        path: An XML file, or one compressed as `.bz2`, `.gz` or `.xz`.
        drops: Where the pages that are no articles are counted.
        advance: Is told how many more bytes of the file have been read, for a progress bar.

    Attributes:
        language: The code that the dump declares, if any. Set by the time of the first page.
        base_url: What goes before a title to make a page's address, or `None` if the dump does not say.
        namespaces: What the wiki calls them, as far as the dump says.

    Raises:
        InputError: While iterating, if the file is no dump, is cut short or is damaged.
    """

    def __init__(self, path: Path, drops: Drops, advance: Callable[[int], object] | None = None) -> None:
        self.path = path
        self.language: str | None = None
        self._wiki = wiki_or_default()
        self.base_url: str | None = None
        self.namespaces = Namespaces()
        self._namespace_key = ""
        self._drops = drops
        self._advance = advance
        self._open = [""]  # the tags that the parser is inside
        self._fields: dict[str, str] = {}
        self._newest: _Revision | None = None
        self._pieces: list[str] = []
        self._size = 0
        self._pages: list[Page] = []
        self._has_started = False
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.buffer_size = 1 << 16
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.StartDoctypeDeclHandler = self._refuse_doctype

    def __iter__(self) -> Iterator[Page]:
        fed = 0
        try:
            for block in self._blocks():
                self._parser.Parse(block, not block)
                fed += len(block)
                if fed - self._parser.CurrentByteIndex > 2 * _READ_BYTES:
                    raise self._error("is damaged: one tag or comment runs on for megabytes")
                yield from self._pages
                self._pages.clear()
        except expat.ExpatError as error:
            if not self._has_started:
                raise self._error("is not a MediaWiki XML dump") from error
            cause = f"is damaged: {error}" if block else "is cut short: it ends before </mediawiki>"
            raise self._error(cause) from error
        except (OSError, EOFError, lzma.LZMAError) as error:
            if isinstance(error, EOFError) or "Truncated" in str(error):
                raise self._error("is cut short: its compressed data ends too soon") from error
            raise self._error(f"is damaged or unreadable: {error}") from error

    def _blocks(self) -> Iterator[bytes]:
        """The XML, then an empty block. A thread decompresses ahead of the parser."""
        with (
            pa.OSFile(os.fsencode(self.path)) as raw,
            _DECOMPRESSORS.get(self.path.suffix.lower(), nullcontext)(raw) as stream,
            ThreadPoolExecutor(1) as thread,
        ):
            coming, position = thread.submit(stream.read, _READ_BYTES), 0
            while block := coming.result():
                if self._advance:
                    self._advance(raw.tell() - position)
                position = raw.tell()
                coming = thread.submit(stream.read, _READ_BYTES)
                yield block
        yield b""

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        parent = self._open[-1]
        self._open.append(tag)
        if not parent:
            if tag != "mediawiki":
                raise self._error(f"is not a MediaWiki XML dump: it starts with <{tag}>")
            self.language = attributes.get("xml:lang")
            self._wiki = wiki_or_default(self.language)
            self._has_started = True
        elif (parent, tag) in _FIELDS:
            self._pieces, self._size = [], 0
            self._parser.CharacterDataHandler = self._collect
            self._namespace_key = attributes.get("key", "")
        elif tag == "redirect":
            self._fields["redirect"] = ""
        elif len(self._open) > MAX_DEPTH:
            raise self._error(f"is damaged: its elements nest more than {MAX_DEPTH} deep")

    def _collect(self, text: str) -> None:
        if self._size <= MAX_PAGE_CHARACTERS:
            self._pieces.append(text)
            self._size += len(text)

    def _end(self, tag: str) -> None:
        self._open.pop()
        field = _FIELDS.get((self._open[-1], tag))
        if field:
            self._parser.CharacterDataHandler = None
            self._fields[field] = "".join(self._pieces)
            if role := _NAMESPACE_KEYS.get(self._namespace_key):
                self.namespaces = self.namespaces._replace(**{role: self._fields[field].strip()})
        elif tag == "revision":
            stamp, text = self._fields.pop("timestamp", ""), self._fields.pop("text", "")
            revision = _Revision(stamp, self._number("revision_id"), text)
            self._newest = max(revision, self._newest or revision)
        elif tag == "page":
            self._finish_page()
            self._fields, self._newest = {}, None
        elif tag == "siteinfo":
            main_page = self._fields.pop("base", "")  # ends in "/Main_Page" or "?title=Main_Page"
            title_start = max(main_page.rfind("/"), main_page.rfind("=")) + 1
            self.base_url = main_page[:title_start] or None

    def _finish_page(self) -> None:
        _, revision_id, text = self._newest or _Revision()
        if self._fields.get("namespace", "0").strip() != "0":
            reason = "other_namespace"
        elif "redirect" in self._fields or text[:20].lstrip().upper().startswith(self._wiki.redirect_words):
            reason = "redirect"
        elif not text or text.isspace():
            reason = "no_text"
        elif len(text) > MAX_PAGE_CHARACTERS:
            reason = "too_large"
        else:
            title = self._fields.get("title", "")
            self._pages.append(Page(self._number("page_id"), title, revision_id, text))
            return
        self._drops[Drop("page", reason)] += 1

    def _number(self, field: str) -> int:
        digits = self._fields.pop(field, "").strip()
        if not (digits.isdecimal() and len(digits) < 19):
            what = field.replace("_", " ")
            raise self._error(f"is damaged: no {what} before line {self._parser.CurrentLineNumber}")
        return int(digits)

    def _refuse_doctype(self, *_: object) -> None:
        raise self._error("is not a MediaWiki XML dump: it has a DOCTYPE, which dumps never do")

    def _error(self, cause: str) -> InputError:
        return InputError(f"{self.path} {cause}.")
