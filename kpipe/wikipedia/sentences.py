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
from kpipe.languages import LANGUAGES
from kpipe.wikipedia.cleaning import clean_page
from kpipe.wikipedia.dump import Dump, Page
from kpipe.wikipedia.wiki import DEFAULT_LANGUAGE, Namespaces, Wiki, find_wiki, primary_code, wiki_or_default

_BATCH_CHARACTERS = 2_000_000
_MIN_CLEANED_SENTENCES = 200_000
_CLEANED_PER_KEPT = 20  # so that a sample spreads over many pages
_XML_BYTES_PER_SENTENCE = 800
_COMPRESSED_BYTES_PER_SENTENCE = 200
_MIN_SENTENCES_TO_JUDGE = 20
_MIN_SHARE_WITH_COMMON_WORD = 0.3


@dataclass(frozen=True)
class PageBatch:
    """Pages for one worker to clean, with the `language`, `base_url` and `namespaces` of their dump."""

    pages: list[Page]
    language: str | None
    base_url: str | None
    namespaces: Namespaces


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
    map_batches: Callable[..., Iterator[tuple[pa.Table, Drops]]] = map,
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

    def batch_of(pages: list[Page]) -> PageBatch:
        return PageBatch(pages, dump.language or language, dump.base_url, dump.namespaces)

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

    for number, (table, dropped) in enumerate(map_batches(clean_batch, batches())):
        if number == 0 and language and not dump.language:
            _check_common_words(dump, wiki_or_default(language), table)
        drops.update(dropped)
        yield table


def clean_batch(batch: PageBatch) -> tuple[pa.Table, Drops]:
    """A table with a row for each sentence of the pages, and the counts of what was left out."""
    drops = Drops()
    texts: list[str] = []
    rows: list[int] = []
    positions: list[int] = []
    for row, page in enumerate(batch.pages):
        sentences = clean_page(page.wikitext, drops, batch.language or DEFAULT_LANGUAGE, batch.namespaces)
        if not sentences:
            drops[Drop("page", "no_sentence")] += 1
        texts += sentences
        rows += [row] * len(sentences)
        positions += range(len(sentences))
    of_pages = {
        "doc_order": [page.page_id for page in batch.pages],
        "doc_id": [str(page.page_id) for page in batch.pages],
        "title": [page.title for page in batch.pages],
        "url": [_page_url(batch.base_url, page.title) for page in batch.pages],
        "revision_id": [page.revision_id for page in batch.pages],
    }
    taken = pa.array(rows, pa.int64())
    columns = {
        name: pa.array(values, SCHEMA.field(name).type).take(taken) for name, values in of_pages.items()
    }
    return pa.table({**columns, "position": positions, "text": texts}, SCHEMA), drops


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
