"""A fair sample of a large dump's pages, from evenly spaced stretches of its files on a server.

A page is taken if the compressed block in which it begins lies in a stretch. Every byte of the dump is
as likely as any other to lie in one, so every page has the same chance, whatever its age or length.
"""

import gzip
import math
import random
import shutil
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from kpipe.errors import InputError
from kpipe.system.fetching import connect, fetch_range
from kpipe.system.progress import counted
from kpipe.system.urls import hide_credentials
from kpipe.system.writing import written_whole
from kpipe.wikipedia.bzip2_blocks import DamagedError, ReadRange, read_blocks

_BYTES_PER_KEPT_SENTENCE = 1500  # enough for five, where an export holds every namespace
_STRETCH_BYTES = 1_000_000
_OVERRUN_BYTES = 500_000  # about what is read beyond a stretch, to finish its last page
_MIN_STRETCHES, _MAX_STRETCHES = 50, 1000
_MAX_SHARE = 0.25  # for more, the whole is fetched: it serves any other sample too


class Stretch(NamedTuple):
    """Some bytes of the dump's file with the number `part`."""

    part: int
    start: int
    stop: int


def choose_stretches(sizes: list[int], n_sentences: int, seed: int) -> list[Stretch] | None:
    """What to fetch of files with these `sizes` for a sample, or None if it is not much less than all."""
    wanted = max(n_sentences * _BYTES_PER_KEPT_SENTENCE, _MIN_STRETCHES * _STRETCH_BYTES)
    if wanted > _MAX_SHARE * sum(sizes):
        return None
    n_stretches = min(wanted // _STRETCH_BYTES, _MAX_STRETCHES)
    length, spacing = math.ceil(wanted / n_stretches), sum(sizes) // n_stretches
    offset = random.Random(seed).randrange(spacing)
    starts = range(offset - spacing, sum(sizes), spacing)  # as if the files were one
    return [
        Stretch(part, max(start - part_start, 0), min(start + length - part_start, size))
        for part, (part_start, size) in enumerate(zip(accumulate(sizes, initial=0), sizes, strict=False))
        for start in starts
        if part_start - length < start < part_start + size
    ]


def bytes_to_fetch(stretches: list[Stretch]) -> int:
    """About how much `fetch_excerpt` downloads."""
    return sum(stretch.stop - stretch.start + _OVERRUN_BYTES for stretch in stretches)


def fetch_excerpt(urls: list[str], sizes: list[int], stretches: list[Stretch], target: Path) -> Path:
    """Write the pages of the `stretches` as a dump, unless `target` is there. A broken transfer resumes.

    Args:
        urls: The dump's `.bz2` files.
        sizes: Their lengths.
        stretches: From `choose_stretches`.
        target: A name that ends in `.gz`, and stands for these stretches of these files alone.

    Raises:
        InputError: The server refuses, or a file is damaged.
        ConnectionError: The transfer failed.
    """
    pieces = target.with_name(f".{target.name}.pieces")
    with FileLock(f"{pieces}.lock"), connect(urls[0]) as client:
        if target.exists():
            return target
        for number, stretch in enumerate(counted(stretches, "Downloading", "stretches", len(stretches))):
            piece, url, size = pieces / f"{number:05}", urls[stretch.part], sizes[stretch.part]
            if piece.exists():
                continue
            read = partial(fetch_range, client, url)
            try:
                xml = (b"" if number else _header(read, size)) + _pages(read, stretch, size)
            except DamagedError as error:
                raise InputError(f"{hide_credentials(url)} is damaged: {error}.") from error
            with written_whole(piece) as unfinished:
                unfinished.write_bytes(_compressed(xml))
        with written_whole(target) as unfinished, unfinished.open("wb") as file:
            file.writelines(piece.read_bytes() for piece in sorted(pieces.glob("[0-9]*")))
            file.write(_compressed(b"</mediawiki>\n"))
        shutil.rmtree(pieces)
    return target


def _compressed(xml: bytes) -> bytes:
    return gzip.compress(xml, compresslevel=3, mtime=0)


def _header(read: ReadRange, size: int) -> bytes:
    """All before a file's first page: the root's tag, with the language, and the `siteinfo`."""
    return _until_page(read_blocks(read, 0, 0, size), bytearray(), 0)


def _pages(read: ReadRange, stretch: Stretch, size: int) -> bytes:
    """The whole pages that begin in the blocks that begin in the stretch."""
    blocks = read_blocks(read, stretch.start, stretch.stop, size)
    xml, n_own = bytearray(), 0
    for start, content in blocks:
        xml += content
        if start >= stretch.stop:
            break
        n_own = len(xml)
    _, first_tag, rest = _until_page(blocks, xml, n_own).partition(b"<page>")
    return first_tag + rest


def _until_page(blocks: Iterator[tuple[int, bytes]], xml: bytearray, least: int) -> bytes:
    """`xml`, continued from `blocks` up to the first page that begins at `least` or later."""
    while (stop := xml.find(b"<page>", least)) < 0:
        if (block := next(blocks, None)) is None:
            return bytes(xml).rstrip().removesuffix(b"</mediawiki>")
        xml += block[1]
    return bytes(xml[:stop])
