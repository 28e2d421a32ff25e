"""Sending each text to a model of its language, and giving the results back in the texts' order."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, tee
from typing import NamedTuple

from kpipe.extraction.results import Keyphrases
from kpipe.languages.identification import LanguageIdentifier, commonest, describe_counts
from kpipe.text.windows import chunk_texts

Row = tuple[str, str]  # a text and its title
Extract = Callable[[Iterator[Row]], Iterator[Keyphrases]]

_BLOCK_CHARACTERS = 200_000


class Block(NamedTuple):
    """Consecutive texts, with the code of each one's language."""

    rows: list[Row]
    languages: list[str]

    def commonest_language(self) -> str:
        """The language of most of them."""
        return commonest(Counter(self.languages))

    def rows_in(self, language: str) -> Iterator[Row]:
        """Those in one language."""
        return (row for row, own in zip(self.rows, self.languages, strict=True) if own == language)


def identified_blocks(rows: Iterable[Row], default: str) -> Iterator[Block]:
    """The rows with their languages, a block at a time. `default` is as for `LanguageIdentifier`."""
    identify = LanguageIdentifier(default)
    for block in chunk_texts(rows, _BLOCK_CHARACTERS, length=lambda row: len(row[0])):
        yield Block(block, identify([f"{title} {text}" if title else text for text, title in block]))


def languages_of(texts: Iterable[str], default: str) -> list[str]:
    """The code of each text's language."""
    blocks = identified_blocks(((text, "") for text in texts), default)
    return [language for block in blocks for language in block.languages]


def extract_by_language(
    rows: Iterable[Row], default: str, extractor_for: Callable[[str], Extract | None]
) -> Iterator[Keyphrases]:
    """Each text's keyphrases, lazily. Texts that no model reads get none, and one warning counts them.

    Args:
        rows: Any number of texts with their titles.
        default: The language to assume where nothing tells.
        extractor_for: From a language's code to what extracts in it, or to None.
    """
    unread: Counter[str] = Counter()

    def extract(language: str, own_rows: Iterator[Row]) -> Iterator[Keyphrases]:
        if extractor := extractor_for(language):
            yield from extractor(own_rows)
            return
        for text, _ in own_rows:
            unread[language] += 1
            yield Keyphrases.of([], text, language)

    # While one language prevails, its texts go through one unbroken stream, which keeps the hardware busy.
    for main, run in groupby(identified_blocks(rows, default), Block.commonest_language):
        blocks, ahead = tee(run)
        stream = extract(main, _rows_in(main, ahead))
        for block in blocks:
            others = [language for language in dict.fromkeys(block.languages) if language != main]
            found = {language: iter(list(extract(language, block.rows_in(language)))) for language in others}
            yield from (next(found.get(language, stream)) for language in block.languages)
    if unread:
        logging.getLogger(__name__).warning(
            "Texts in a language that the model does not read got no phrases: %s. "
            "If that is mistaken, name their language with `language`.",
            describe_counts(unread),
        )


def _rows_in(language: str, blocks: Iterable[Block]) -> Iterator[Row]:
    return (row for block in blocks for row in block.rows_in(language))
