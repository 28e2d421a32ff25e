"""From a dump's pages to a table of sentences, for all its pages or a seeded share of them."""

import hashlib
import math
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kpipe.corpus.drops import Drop, Drops
from kpipe.corpus.texts import SCHEMA
from kpipe.errors import InputError
from kpipe.languages import LANGUAGES
from kpipe.text.arrays import ranges
from kpipe.wikipedia.batches import PageBatch, clean_batch
from kpipe.wikipedia.dump import Dump, Page
from kpipe.wikipedia.wiki import DEFAULT_LANGUAGE, Wiki, find_wiki, primary_code, wiki_or_default

_BATCH_CHARACTERS = 2_000_000
_MIN_CLEANED_SENTENCES = 200_000
_CLEANED_PER_KEPT = 20  # so that a sample spreads over many pages
_XML_BYTES_PER_SENTENCE = 800
_COMPRESSED_BYTES_PER_SENTENCE = 200
_MIN_SENTENCES_TO_JUDGE = 20
_MIN_SHARE_WITH_COMMON_WORD = 0.3


def page_share(parts: list[Path], max_sentences: int | None) -> float:
    """The share of a dump's pages that is worth cleaning for a sample.

    Args:
        parts: The dump's files. Only their sizes are read.
        max_sentences: The sample's size, or None for no sampling.

    Returns:
        1, 1/2, 1/4 and so on, so that it seldom changes from one month's dump to the next.
    """
    if max_sentences is None:
        return 1.0
    expected = sum(map(_expected_sentences, parts))
    wanted = max(_CLEANED_PER_KEPT * max_sentences, _MIN_CLEANED_SENTENCES)
    return min(1.0, 2.0 ** math.ceil(math.log2(wanted / max(expected, 1))))


def _expected_sentences(part: Path) -> float:
    is_plain = part.suffix.lower() == ".xml"
    return part.stat().st_size / (_XML_BYTES_PER_SENTENCE if is_plain else _COMPRESSED_BYTES_PER_SENTENCE)


def read_sentences(
    dump: Dump,
    drops: Drops,
    *,
    share: float = 1.0,
    seed: int = 0,
    language: str | None = DEFAULT_LANGUAGE,
    map_batches: Callable[..., Iterator[tuple[list[list[str]], Drops]]] = map,
) -> Iterator[pa.Table]:
    """Stream a dump's sentences in order, as tables with the `SCHEMA` of a corpus's texts.

    Args:
        dump: The pages.
        drops: Where all that is left out is counted.
        share: The share of the pages to clean, from 0 to 1. A smaller share lies within a larger one.
        seed: Decides which pages those are.
        language: The code of the language that the dump must be in, or None to take any.
        map_batches: Works like `map`, and may spread the cleaning over workers.

    Raises:
        InputError: The dump is damaged, or is in another language.
    """
    under_way: deque[list[Page]] = deque()

    def batch_of(pages: list[Page]) -> PageBatch:
        under_way.append(pages)
        wikitexts = [page.wikitext for page in pages]
        return PageBatch(wikitexts, dump.language or language or DEFAULT_LANGUAGE, dump.namespaces)

    def batches() -> Iterator[PageBatch]:
        pages: list[Page] = []
        size = 0
        for page in dump:
            if language and dump.language:
                require_language(dump.path, dump.language, language)
            if share < 1 and _draw(page.page_id, seed) >= share:
                drops[Drop("page", "not_sampled")] += 1
                continue
            pages.append(page)
            size += len(page.wikitext)
            if size >= _BATCH_CHARACTERS:
                yield batch_of(pages)
                pages, size = [], 0
        yield batch_of(pages)

    for number, (cleaned, dropped) in enumerate(map_batches(clean_batch, batches())):
        table = _as_table(under_way.popleft(), cleaned, dump.base_url)
        if number == 0 and language and not dump.language:
            _check_common_words(dump, wiki_or_default(language), table)
        drops.update(dropped)
        yield table


def _as_table(pages: list[Page], cleaned: list[list[str]], base_url: str | None) -> pa.Table:
    """A row for each sentence, given those of each page."""
    of_pages = {
        "doc_order": [page.page_id for page in pages],
        "doc_id": [str(page.page_id) for page in pages],
        "title": [page.title for page in pages],
        "url": [_page_url(base_url, page.title) for page in pages],
        "revision_id": [page.revision_id for page in pages],
    }
    counts = np.array(list(map(len, cleaned)), np.int64)
    rows, positions = np.repeat(np.arange(len(pages)), counts), ranges(np.zeros_like(counts), counts)
    columns = {
        name: pa.array(values, SCHEMA.field(name).type).take(rows) for name, values in of_pages.items()
    }
    return pa.table({**columns, "position": positions, "text": list(chain.from_iterable(cleaned))}, SCHEMA)


def _page_url(base_url: str | None, title: str) -> str | None:
    if base_url is None:
        return None
    return base_url + quote(title.replace(" ", "_"), safe=";@$!*(),/~:")  # as MediaWiki writes it


def _draw(page_id: int, seed: int) -> float:
    """A number from 0 to 1 that is as good as random, and always the same for this page and seed."""
    return int.from_bytes(hashlib.blake2b(f"{seed}:{page_id}".encode(), digest_size=8).digest()) / 2**64


def require_language(source: object, declared: str, expected: str) -> None:
    """Make sure that the language code that a source declares stands for the `expected` language.

    Raises:
        InputError: It does not.
    """
    if primary_code(declared) != expected:
        raise _other_language(source, expected, f"its language is {declared!r}")


def _check_common_words(dump: Dump, wiki: Wiki, sentences: pa.Table) -> None:
    if len(sentences) < _MIN_SENTENCES_TO_JUDGE:
        return
    edge = r"\b" if wiki.has_spaces else ""
    common_word = f"(?i){edge}({'|'.join(wiki.common_words)}){edge}"
    if (
        pc.mean(pc.match_substring_regex(sentences["text"], common_word)).as_py()
        <= _MIN_SHARE_WITH_COMMON_WORD
    ):
        sign = f"few of its sentences hold a common {wiki.name} word"
        raise _other_language(dump.path, wiki.language_codes[0], sign)


def _other_language(source: object, expected: str, sign: str) -> InputError:
    wiki = find_wiki(expected)
    return InputError(
        f"{source} is not {wiki.name if wiki else repr(expected)}, which the labeller reads: {sign}. "
        f"kpipe reads {', '.join(LANGUAGES)}: if the dump does not say its language, give `language`. "
        "For any other, give a fitting `encoder` and name a spaCy pipeline in KPIPE_SPACY."
    )
