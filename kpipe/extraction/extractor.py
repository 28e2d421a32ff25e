"""What every model is to its users: texts in, ranked keyphrases out."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

import numpy as np

from kpipe.errors import InputError
from kpipe.extraction.phrases import Ranking
from kpipe.extraction.results import Keyphrase, Keyphrases, Mention, Results
from kpipe.extraction.selection import Selection
from kpipe.languages import ENGLISH, Language
from kpipe.text.arrays import bounds_of
from kpipe.text.windows import chunk_texts

MAX_TEXT_CHARACTERS = 50_000_000
_SURROGATE = re.compile("[\ud800-\udfff]")


class Extractor(ABC):
    """A keyphrase model. A new one implements `rank`."""

    language: Language = ENGLISH
    chunk_characters = 100_000  # how much text `rank` is given at a time

    @abstractmethod
    def rank(self, texts: list[str]) -> Ranking:
        """The scored phrases of a few texts."""

    def rank_chunks(self, chunks: Iterator[list[str]]) -> Iterator[Ranking]:
        """`rank` for each chunk, in order. A model that gains by working ahead overrides this."""
        return map(self.rank, chunks)

    def extract(
        self,
        texts: Iterable[str],
        top: int | None = 10,
        *,
        min_words: int = 1,
        max_words: int | None = None,
        diversity: float = 0.0,
        exclude: Iterable[str] = (),
    ) -> Results:
        """The keyphrases of each text, best first.

        Args:
            texts: Any number of texts. For one, pass `[text]`.
            top: The most phrases for a text, or None for all that the model accepts.
            min_words: The fewest words in a phrase.
            max_words: The most words in a phrase.
            diversity: From 0 to 1, how much to hold back phrases that share words with better ones.
            exclude: Phrases to leave out, in any letter case or inflection.
        """
        selection = Selection(top, min_words, max_words, diversity, _strings(exclude, "exclude"))
        return Results(self.stream(texts, selection))

    def stream(self, texts: Iterable[str], selection: Selection) -> Iterator[Keyphrases]:
        """`extract`, lazily, for more texts than fit in memory."""
        for ranking in self.rank_chunks(self.chunks(texts)):
            yield from _keyphrases(ranking, selection)

    def chunks(self, texts: Iterable[str]) -> Iterator[list[str]]:
        return chunk_texts(_strings(texts, "texts"), self.chunk_characters)


def _strings(values: Iterable[str], name: str) -> Iterator[str]:
    if isinstance(values, str | bytes | Mapping) or hasattr(values, "columns"):  # a data frame
        raise TypeError(f"`{name}` must be a list of strings, not a {type(values).__name__}.")
    for i, value in enumerate(values):
        if not isinstance(value, str):
            raise TypeError(f"`{name}[{i}]` must be a string, not {value!r:.40}.")
        if len(value) > MAX_TEXT_CHARACTERS:
            raise InputError(f"`{name}[{i}]` is over the limit of {MAX_TEXT_CHARACTERS:,} characters.")
        if not value.isascii() and _SURROGATE.search(value):
            raise InputError(f"`{name}[{i}]` holds half a surrogate pair: it was not decoded properly.")
        yield value


def _keyphrases(ranking: Ranking, selection: Selection) -> Iterator[Keyphrases]:
    phrases, words = ranking.phrases, ranking.phrases.words
    order = np.argsort(phrases.of_mention, kind="stable")
    starts = words.starts[phrases.spans.first[order]].tolist()
    ends = words.ends[phrases.spans.stop[order] - 1].tolist()
    types = [ranking.types[i] for i in order] if ranking.types else [None] * len(order)
    mentions = tuple(map(Mention._make, zip(starts, ends, types, strict=True)))
    rows = list(pairwise(bounds_of(phrases.counts).tolist()))
    scores = ranking.scores.tolist()
    for text, chosen in zip(words.texts, selection.choose(ranking), strict=True):
        found = Keyphrases()
        found.text = text
        for i in chosen:
            a, b = rows[i]
            found.append(Keyphrase(text[starts[a] : ends[a]], scores[i], mentions[a:b]))
        yield found
