"""Choosing which of a text's scored phrases to return."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise, repeat
from typing import TypeVar

import numpy as np

from kpipe.errors import InputError
from kpipe.extraction.overlaps import choose_labels, is_outdone
from kpipe.extraction.phrases import Phrases, Ranking
from kpipe.extraction.results import Keyphrase, Keyphrases, Mention
from kpipe.extraction.vocabulary import vocabulary_of
from kpipe.text.arrays import Bools, bounds_of, ranges

_Tuple = TypeVar("_Tuple", Mention, Keyphrase)


@dataclass(frozen=True)
class Selection:
    """The options of `Extractor.extract`, which describes them.

    Raises:
        InputError: If an option is out of its range.
    """

    top: int | None = 10
    min_words: int = 1
    max_words: int | None = None
    diversity: float = 0.0
    exclude: tuple[str, ...] = ()
    min_score: float | None = None
    vocabulary: tuple[str, ...] | None = None
    stop_words: tuple[str, ...] = ()
    seeds: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.top is not None and self.top < 1:
            raise InputError(f"`top` must be at least 1, not {self.top}.")
        if self.min_words < 1 or (self.max_words is not None and self.max_words < self.min_words):
            raise InputError(
                f"No phrase has from {self.min_words} (`min_words`) to {self.max_words} (`max_words`) words."
            )
        if not 0 <= self.diversity <= 1:
            raise InputError(f"`diversity` must be from 0 to 1, not {self.diversity}.")
        if self.min_score is not None and np.isnan(self.min_score):
            raise InputError("`min_score` must be a number, not NaN.")
        if self.vocabulary is not None and not any(map(str.strip, self.vocabulary)):
            raise InputError("`vocabulary` holds no term. For any phrase, give None.")
        if not all(any(map(str.isalnum, seed)) for seed in self.seeds):
            raise InputError("Each of the `seeds` must hold a word.")

    def mentions(self, ranking: Ranking) -> Bools:
        """Which of a ranking's mentions may be returned. With no `top` and no `min_score`: its labels."""
        phrases, wants_labels = ranking.phrases, self.top is None and self.min_score is None
        allowed = (phrases.lengths >= self.min_words) & (phrases.lengths <= (self.max_words or np.inf))
        language = phrases.words.language
        if self.vocabulary:
            allowed &= _where(phrases, vocabulary_of(self.vocabulary, language).keys.__contains__)
        if self.stop_words:
            allowed &= ~_where(phrases, vocabulary_of(self.stop_words, language).occurs_in)
        least_score = ranking.threshold if wants_labels else self.min_score
        if least_score is not None:
            allowed &= ranking.scores >= least_score
        kept, scores = allowed[phrases.of_mention], ranking.scores[phrases.of_mention]
        if ranking.threshold is not None:
            kept[kept] = ~is_outdone(phrases.spans.take(kept), scores[kept])
        if self.exclude:  # only now, so that the pieces of an excluded phrase do not take its place
            kept &= ~_where(phrases, vocabulary_of(self.exclude, language).keys.__contains__)[
                phrases.of_mention
            ]
        if ranking.threshold is not None and wants_labels:
            kept[kept] = choose_labels(phrases.spans.take(kept), phrases.of_mention[kept], scores[kept])
        return kept

    def phrases(self, ranking: Ranking, mentions: Bools) -> Iterator[list[int]]:
        """For each text, the numbers of its chosen phrases among those with `mentions`, best first."""
        phrases = ranking.phrases
        present = np.flatnonzero(np.bincount(phrases.of_mention[mentions]))
        order = present[np.lexsort((-ranking.scores[present], phrases.text_ids[present]))]
        bounds = np.searchsorted(phrases.text_ids[order], np.arange(len(phrases.words.texts) + 1))
        numbers = order.tolist()
        for start, stop in pairwise(bounds.tolist()):
            best_first = numbers[start:stop]
            yield self._diverse(ranking, best_first) if self.diversity else best_first[: self.top]

    def _diverse(self, ranking: Ranking, best_first: list[int]) -> list[int]:
        """Greedily, with each score cut by the share of the phrase's words that are already chosen.

        Scores only fall as phrases are chosen, so only the top of the heap needs a fresh one.
        """
        heap = [(-float(ranking.scores[i]), rank, i) for rank, i in enumerate(best_first)]
        chosen: list[int] = []
        uses: Counter[str] = Counter()
        while heap and len(chosen) != self.top:
            stale, rank, i = heapq.heappop(heap)
            stems = ranking.phrases.stems[i].split()
            repeats = sum(uses[stem] for stem in stems) / len(stems)
            fresh = -float(ranking.scores[i]) * (1 - self.diversity) ** (2 * repeats)
            if fresh > stale:
                heapq.heappush(heap, (fresh, rank, i))
            else:
                chosen.append(i)
                uses.update(stems)
        return chosen


def select_keyphrases(ranking: Ranking, selection: Selection) -> Iterator[Keyphrases]:
    """The chosen phrases of each of a ranking's texts."""
    phrases, words = ranking.phrases, ranking.phrases.words
    is_kept = selection.mentions(ranking)
    of_texts = list(selection.phrases(ranking, is_kept))
    chosen = np.fromiter(chain.from_iterable(of_texts), np.int64)

    # The chosen phrases' mentions, as a ragged array.
    kept = np.flatnonzero(is_kept)
    by_phrase = kept[np.argsort(phrases.of_mention[kept], kind="stable")]
    counts = np.bincount(phrases.of_mention[kept], minlength=len(phrases))
    rows = by_phrase[ranges(bounds_of(counts)[chosen], counts[chosen])]
    starts = words.starts[phrases.spans.first[rows]].tolist()
    ends = words.ends[phrases.spans.stop[rows] - 1].tolist()
    types = [ranking.types[row] for row in rows] if ranking.types else [None] * len(rows)
    mentions = tuple(_named_tuples(Mention, starts, ends, types))

    bounds = bounds_of(counts[chosen]).tolist()
    in_texts = map(words.texts.__getitem__, phrases.text_ids[chosen].tolist())
    keyphrases = _named_tuples(
        Keyphrase,
        [text[starts[first] : ends[first]] for text, first in zip(in_texts, bounds, strict=False)],
        ranking.scores[chosen].tolist(),
        [mentions[first:stop] for first, stop in pairwise(bounds)],
    )
    for text, of_text in zip(words.texts, of_texts, strict=True):
        yield Keyphrases.of(islice(keyphrases, len(of_text)), text, words.language.code)


def _named_tuples(kind: type[_Tuple], *columns: Sequence[object]) -> Iterator[_Tuple]:
    """`map(kind, *columns)`, without a call of Python code for each."""
    return map(tuple.__new__, repeat(kind), zip(*columns, strict=True))


def _where(phrases: Phrases, test: Callable[[str], bool]) -> Bools:
    """Which phrases' keys pass a test."""
    return np.fromiter(map(test, phrases.stems), np.bool_, len(phrases))
