"""Streaming the articles of a MediaWiki XML dump, plain or compressed, in bounded memory."""

import lzma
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

MAX_PAGE_CHARACTERS = 4_000_000  # MediaWiki itself refuses a page over 2 MB
MAX_DEPTH = 16  # the export schema nests five deep
_READ_BYTES = 1 << 21
# Arrow's streams never take Python's lock, so they can run beside the cleaning.
_DECOMPRESSORS: dict[str, Any] = {
    ".bz2": partial(pa.CompressedInputStream, compression="bz2"),
    ".gz": partial(pa.CompressedInputStream, compression="gzip"),
    ".xz": lzma.open,
}
_FIELDS = {
    ("siteinfo", "base"): "base",
    ("page", "title"): "title",
    ("page", "ns"): "namespace",
    ("page", "id"): "page_id",
    ("revision", "id"): "revision_id",
    ("revision", "timestamp"): "timestamp",
    ("revision", "text"): "text",
}


class Page(NamedTuple):
    page_id: int
    title: str
    revision_id: int
    wikitext: str


class Dump:
    """Iterates over a dump's articles, each at its newest revision, and counts the other pages.

    `language` and `base_url` are set by the time of the first page, where the dump gives them.
    """

    def __init__(self, path: Path, drops: Drops, advance: Callable[[int], object] = int) -> None:
        self.path = path
        self.language: str | None = None
        self.base_url = "https://en.wikipedia.org/wiki/"
        self._drops = drops
        self._advance = advance
        self._open = [""]
        self._fields: dict[str, str] = {}
        self._newest: tuple[str, int, str] | None = None
        self._pieces: list[str] = []
        self._size = 0
        self._pages: list[Page] = []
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
            if self._parser.StartDoctypeDeclHandler:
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
            pa.OSFile(str(self.path)) as raw,
            _DECOMPRESSORS.get(self.path.suffix.lower(), nullcontext)(raw) as stream,
            ThreadPoolExecutor(1) as thread,
        ):
            coming, position = thread.submit(stream.read, _READ_BYTES), 0
            while block := coming.result():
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
            self._parser.StartDoctypeDeclHandler = None
        elif (parent, tag) in _FIELDS:
            self._pieces, self._size = [], 0
            self._parser.CharacterDataHandler = self._collect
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
        if field := _FIELDS.get((self._open[-1], tag)):
            self._parser.CharacterDataHandler = None
            self._fields[field] = "".join(self._pieces)
        elif tag == "revision":
            stamp, text = self._fields.pop("timestamp", ""), self._fields.pop("text", "")
            revision = (stamp, self._number("revision_id"), text)
            self._newest = max(revision, self._newest or revision)
        elif tag == "page":
            self._finish_page()
            self._fields, self._newest = {}, None
        elif tag == "siteinfo" and (base := self._fields.pop("base", "")):
            self.base_url = base[: max(base.rfind("/"), base.rfind("=")) + 1]

    def _finish_page(self) -> None:
        _, revision_id, text = self._newest or ("", 0, "")
        if self._fields.get("namespace", "0").strip() != "0":
            reason = "other_namespace"
        elif "redirect" in self._fields or text[:20].lstrip().upper().startswith("#REDIRECT"):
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
