"""What every model is to its users: texts in, ranked keyphrases out."""

import math
import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from functools import partial
from itertools import repeat, zip_longest
from typing import Self

from kpipe.errors import InputError
from kpipe.extraction.phrases import Ranking
from kpipe.extraction.results import Keyphrases, Results
from kpipe.extraction.routing import Extract, Row, extract_by_language
from kpipe.extraction.seeds import Seeds
from kpipe.extraction.selection import Selection, select_keyphrases
from kpipe.extraction.vocabulary import Vocabulary, vocabulary_of
from kpipe.languages import ENGLISH, LANGUAGES, Language, find_language
from kpipe.text.arrays import Floats
from kpipe.text.titles import as_heading
from kpipe.text.windows import chunk_texts
from kpipe.text.words import Words

MAX_TEXT_CHARACTERS = 50_000_000
_SURROGATE = re.compile("[\ud800-\udfff]")


class Extractor(ABC):
    """A keyphrase model, as `kpipe.load` returns it. A new kind of model implements `rank`.

    Attributes:
        language: The language that `rank` reads. `extract` may read others: see `identifying_languages`.
        chunk_characters: About how much text `rank` is given at a time.
        reads_titles: Whether its scores gain from a title before the text.
        vocabulary: Terms that `rank` should score wherever they occur, if it can. `stream` sets it on a copy.
    """

    language: Language = ENGLISH
    chunk_characters = 100_000
    reads_titles = False
    vocabulary: Vocabulary | None = None
    _others: "dict[str, Extractor] | None" = None  # by language, once loaded; None if it identifies none
    _load_other: "Callable[[Language], Extractor] | None" = None

    @abstractmethod
    def rank(self, texts: list[str]) -> Ranking:
        """The scored phrases of a few texts."""

    def rank_chunks(self, chunks: Iterator[list[str]]) -> Iterator[Ranking]:
        """`rank` for each chunk, in order. A model that gains by working ahead overrides this."""
        return map(self.rank, chunks)

    def form_vectors(self, forms: list[str]) -> Floats:
        """For `seeds`: a vector for each spelling, such that words of like meaning have like vectors."""
        raise InputError("`seeds` need a model with word vectors: a labeller such as salience, or a tagger.")

    def identifying_languages(self, load_other: "Callable[[Language], Extractor] | None" = None) -> Self:
        """A copy whose `extract` first tells each text's language, and gives no phrases in one that it lacks.

        Args:
            load_other: Loads this kind of model for another language. By default, it has only its own.
        """
        model = copy(self)
        model._others, model._load_other = {}, load_other
        return model

    def extract(
        self,
        texts: Iterable[str],
        top: int | None = 10,
        *,
        min_score: float | None = None,
        titles: Iterable[str | None] | None = None,
        vocabulary: Iterable[str] | None = None,
        stop_words: Iterable[str] = (),
        seeds: Iterable[str] = (),
        min_words: int = 1,
        max_words: int | None = None,
        diversity: float = 0.0,
        exclude: Iterable[str] = (),
    ) -> Results:
        """Find the keyphrases of each text.

        Args:
            texts: Any number of texts. For one, pass `[text]`.
            top: The most phrases for a text. None gives those that the model accepts, which are the ones
                that labelling marks.
            min_score: A cut-off of your own. With `top=None`, 0 gives every phrase that can be returned.
            titles: A title or None for each text, as evidence for the scores. Mentions stay in the text.
            vocabulary: Return only these terms, in any letter case or inflection. A model whose scores are
                probabilities finds them even where its grammar proposes none.
            stop_words: Return no phrase that holds one of these, in any letter case or inflection.
            seeds: Favour phrases near these in meaning, by up to 20 times their odds.
            min_words: The fewest words in a phrase.
            max_words: The most words in a phrase. Parts of longer phrases are then returned too.
            diversity: From 0 to 1, how much to hold back phrases that share words with better ones.
            exclude: Phrases to leave out, in any letter case or inflection.

        Returns:
            For each text a list of `Keyphrase`s, best first.

        Raises:
            TypeError: If `texts` or another list is one string, or holds what is no string.
            InputError: If an option is out of range, or a text is over 50 million characters.

        Example:
            >>> import kpipe
            >>> model = kpipe.load("salience")
            >>> (found,) = model.extract(["The Bank of Japan raised its rate. The Bank of Japan may wait."])
            >>> found[0].text, len(found[0].mentions)
            ('Bank of Japan', 2)
        """
        selection = Selection(
            top=top,
            min_score=min_score,
            min_words=min_words,
            max_words=max_words,
            diversity=diversity,
            exclude=tuple(checked_strings(exclude, "exclude")),
            vocabulary=None if vocabulary is None else tuple(checked_strings(vocabulary, "vocabulary")),
            stop_words=tuple(checked_strings(stop_words, "stop_words")),
            seeds=tuple(checked_strings(seeds, "seeds")),
        )
        return Results(self.stream(texts, selection, titles))

    def stream(
        self, texts: Iterable[str], selection: Selection, titles: Iterable[str | None] | None = None
    ) -> Iterator[Keyphrases]:
        """`extract`, lazily, for more texts than fit in memory."""
        rows = (
            zip(checked_strings(texts, "texts"), repeat("")) if titles is None else with_titles(texts, titles)
        )
        if self._others is None:
            return self._stream_rows(selection, rows)
        return extract_by_language(rows, self.language.code, partial(self._extractor_for, selection))

    def _extractor_for(self, selection: Selection, code: str) -> Extract | None:
        if code == self.language.code:
            return partial(self._stream_rows, selection)
        if self._others is None or self._load_other is None or code not in LANGUAGES:
            return None
        if code not in self._others:
            self._others[code] = self._load_other(find_language(code))
        return partial(self._others[code]._stream_rows, selection)

    def _stream_rows(self, selection: Selection, rows: Iterator[Row]) -> Iterator[Keyphrases]:
        """`stream`, in this model's own language."""
        model = self
        if selection.vocabulary:
            model = copy(self)  # other threads may be using this one
            model.vocabulary = vocabulary_of(selection.vocabulary, self.language)
        rankings = model._rankings_of(rows)
        if selection.seeds:
            rankings = map(
                Seeds(Words.split(selection.seeds, self.language), self.form_vectors).favour, rankings
            )
        for ranking in rankings:
            yield from select_keyphrases(ranking, selection)

    def rankings(self, texts: Iterable[str], titles: Iterable[str | None] | None = None) -> Iterator[Ranking]:
        """`rank` for any number of texts, a chunk at a time. Each is read under its title, if it has one."""
        if titles is None:
            return self.rank_chunks(self.chunks(texts))
        return self._rankings_of(with_titles(texts, titles))

    def _rankings_of(self, rows: Iterator[Row]) -> Iterator[Ranking]:
        heading_lengths: deque[int] = deque()

        def under_headings() -> Iterator[str]:
            for text, title in rows:
                heading = as_heading(title, text) if title and self.reads_titles else ""
                heading_lengths.append(len(heading))
                yield heading + text

        for ranking in self.rank_chunks(chunk_texts(under_headings(), self.chunk_characters)):
            yield ranking.after([heading_lengths.popleft() for _ in ranking.phrases.words.texts])

    def chunks(self, texts: Iterable[str]) -> Iterator[list[str]]:
        """The texts, checked, in lists of the size that `rank` likes."""
        return chunk_texts(checked_strings(texts, "texts"), self.chunk_characters)


def with_titles(texts: Iterable[str], titles: Iterable[str | None]) -> Iterator[tuple[str, str]]:
    """Each text with its title, both checked. A missing title, None or a table's NaN, is the empty one."""
    for text, title in zip_longest(
        checked_strings(texts, "texts"), checked_strings(titles, "titles", blank=True)
    ):
        if text is None or title is None:
            raise InputError("`titles` must have one title, or None, for each text.")
        yield text, title


def checked_strings(values: Iterable[object], name: str, *, blank: bool = False) -> Iterator[str]:
    """The values, with an error that says `name` at the first that is no text.

    With `blank`, None and NaN stand for the empty string.
    """
    if isinstance(values, str | bytes | Mapping) or hasattr(values, "columns"):  # a data frame
        raise TypeError(f"`{name}` must be a list of strings, not a {type(values).__name__}.")
    for i, value in enumerate(values):
        if blank and (value is None or (isinstance(value, float) and math.isnan(value))):
            value = ""
        if not isinstance(value, str):
            raise TypeError(f"`{name}[{i}]` must be a string, not {value!r:.40}.")
        if len(value) > MAX_TEXT_CHARACTERS:
            raise InputError(f"`{name}[{i}]` is over the limit of {MAX_TEXT_CHARACTERS:,} characters.")
        if not value.isascii() and _SURROGATE.search(value):
            raise InputError(f"`{name}[{i}]` holds half a surrogate pair: it was not decoded properly.")
        yield value
