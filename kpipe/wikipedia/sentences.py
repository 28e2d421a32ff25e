"""From a dump's pages to a table of sentences, for all its pages or a seeded share of them."""

import hashlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc

from kpipe.corpus.drops import Drop, Drops
from kpipe.corpus.texts import SCHEMA
from kpipe.errors import InputError
from kpipe.wikipedia.cleaning import clean_page
from kpipe.wikipedia.dump import Dump, Page

_BATCH_CHARACTERS = 2_000_000
_MIN_CLEANED_SENTENCES = 200_000
_CLEANED_PER_KEPT = 20  # so that a sample spreads over many pages
_ENGLISH = ("en", "simple")


@dataclass(frozen=True)
class PageBatch:
    pages: list[Page]
    language: str | None
    base_url: str


def page_share(parts: list[Path], max_sentences: int | None) -> float:
    """The share of pages worth cleaning for a sample. A power of two, so it seldom changes by month."""
    if max_sentences is None:
        return 1.0
    expected = sum(part.stat().st_size / (800 if part.suffix.lower() == ".xml" else 200) for part in parts)
    wanted = max(_CLEANED_PER_KEPT * max_sentences, _MIN_CLEANED_SENTENCES)
    return min(1.0, 2.0 ** math.ceil(math.log2(wanted / max(expected, 1))))


def read_sentences(
    dump: Dump,
    drops: Drops,
    *,
    share: float = 1.0,
    seed: int = 0,
    any_language: bool = False,
    map_batches: Callable[..., Iterator[tuple[pa.Table, Drops]]] = map,
) -> Iterator[pa.Table]:
    """Tables of sentences in the dump's order. `map_batches` may spread the cleaning over workers."""

    def batches() -> Iterator[PageBatch]:
        pages: list[Page] = []
        size = 0
        for page in dump:
            if not any_language and dump.language and dump.language.split("-")[0] not in _ENGLISH:
                raise _not_english(dump, f"its language is {dump.language!r}")
            if share < 1 and _draw(page.page_id, seed) >= share:
                drops[Drop("page", "not_sampled")] += 1
                continue
            pages.append(page)
            if (size := size + len(page.wikitext)) >= _BATCH_CHARACTERS:
                yield PageBatch(pages, dump.language, dump.base_url)
                pages, size = [], 0
        yield PageBatch(pages, dump.language, dump.base_url)

    for number, (table, dropped) in enumerate(map_batches(clean_batch, batches())):
        if not (number or any_language or dump.language or _reads_as_english(table)):
            raise _not_english(dump, "few of its sentences hold a common English word")
        drops.update(dropped)
        yield table


def clean_batch(batch: PageBatch) -> tuple[pa.Table, Drops]:
    drops = Drops()
    texts: list[str] = []
    rows: list[int] = []
    positions: list[int] = []
    for row, page in enumerate(batch.pages):
        sentences = clean_page(page.wikitext, drops, batch.language or "en")
        drops.update([] if sentences else [Drop("page", "no_sentence")])
        texts += sentences
        rows += [row] * len(sentences)
        positions += range(len(sentences))
    of_pages = {
        "doc_order": [page.page_id for page in batch.pages],
        "doc_id": [str(page.page_id) for page in batch.pages],
        "title": [page.title for page in batch.pages],
        "url": [batch.base_url + quote(page.title.replace(" ", "_"), ";@$!*(),/~:") for page in batch.pages],
        "revision_id": [page.revision_id for page in batch.pages],
    }
    taken = pa.array(rows, pa.int64())
    columns = {
        name: pa.array(values, SCHEMA.field(name).type).take(taken) for name, values in of_pages.items()
    }
    return pa.table({**columns, "position": positions, "text": texts}, SCHEMA), drops


def _draw(page_id: int, seed: int) -> float:
    return int.from_bytes(hashlib.blake2b(f"{seed}:{page_id}".encode(), digest_size=8).digest()) / 2**64


def _reads_as_english(table: pa.Table) -> bool:
    english = pc.match_substring_regex(table["text"], r"(?i)\b(the|of|and|to|is|was|with|for|it)\b")
    return len(table) < 20 or bool(pc.mean(english).as_py() > 0.3)


def _not_english(dump: Dump, sign: str) -> InputError:
    return InputError(
        f"{dump.path} is not English: {sign}. For another language, give a fitting `encoder` "
        "and name a spaCy pipeline in KPIPE_SPACY."
    )
