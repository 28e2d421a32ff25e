"""Choosing which of a text's scored phrases to return."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np

from kpipe.errors import InputError
from kpipe.extraction.phrases import Ranking
from kpipe.languages import Language
from kpipe.text.stems import stem_phrases


class Selection:
    """The options of `Extractor.extract`, checked."""

    def __init__(
        self,
        top: int | None = 10,
        min_words: int = 1,
        max_words: int | None = None,
        diversity: float = 0.0,
        exclude: Iterable[str] = (),
    ) -> None:
        if top is not None and top < 1:
            raise InputError(f"`top` must be at least 1, not {top}.")
        if min_words < 1 or (max_words is not None and max_words < min_words):
            raise InputError(
                f"No phrase has from {min_words} (`min_words`) to {max_words} (`max_words`) words."
            )
        if not 0 <= diversity <= 1:
            raise InputError(f"`diversity` must be from 0 to 1, not {diversity}.")
        self._top = top
        self._min_words = min_words
        self._max_words = max_words or np.inf
        self._diversity = diversity
        self._excluded = tuple(exclude)

    def choose(self, ranking: Ranking) -> Iterator[list[int]]:
        """For each text, the numbers of its chosen phrases, best first. The earlier wins a tie."""
        phrases = ranking.phrases
        allowed = (phrases.lengths >= self._min_words) & (phrases.lengths <= self._max_words)
        if self._excluded:
            excluded = _stems_of(self._excluded, phrases.words.language)
            allowed &= np.array([stem not in excluded for stem in phrases.stems], np.bool_)
        order = ranking.best_first()
        order = order[allowed[order]]
        bounds = np.searchsorted(phrases.text_ids[order], np.arange(len(phrases.words.texts) + 1))
        numbers = order.tolist()
        for start, stop in pairwise(bounds.tolist()):
            best_first = numbers[start:stop]
            yield self._diverse(ranking, best_first) if self._diversity else best_first[: self._top]

    def _diverse(self, ranking: Ranking, best_first: list[int]) -> list[int]:
        """Greedily, with each score cut by the share of the phrase's words that are already chosen.

        Scores only fall as phrases are chosen, so only the top of the heap needs a fresh one.
        """
        heap = [(-float(ranking.scores[i]), rank, i) for rank, i in enumerate(best_first)]
        chosen: list[int] = []
        uses: dict[str, int] = defaultdict(int)
        while heap and len(chosen) != self._top:
            stale, rank, i = heapq.heappop(heap)
            stems = ranking.phrases.stems[i].split()
            repeats = sum(uses[stem] for stem in stems) / len(stems)
            fresh = -float(ranking.scores[i]) * (1 - self._diversity) ** (2 * repeats)
            if fresh > stale:
                heapq.heappush(heap, (fresh, rank, i))
            else:
                chosen.append(i)
                for stem in stems:
                    uses[stem] += 1
        return chosen


@lru_cache(maxsize=8)
def _stems_of(phrases: tuple[str, ...], language: Language) -> frozenset[str]:
    spaced = [phrase.replace(language.possessive, f" {language.possessive}") for phrase in phrases]
    return frozenset(stem_phrases(spaced, language))
