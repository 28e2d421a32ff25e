"""Favouring the phrases that are near a user's seed terms in meaning."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from kpipe.extraction.phrases import Ranking
from kpipe.text.arrays import Floats, bounds_of, ranges, row_sums
from kpipe.text.words import Words

FormVectors = Callable[[list[str]], Floats]

_UNRELATED, _RELATED = 0.12, 0.32  # cosines
_MAX_FACTOR = 20.0


class Seeds:
    """A phrase is as near as its nearest word, so that a term never falls behind a piece of itself.

    Args:
        seeds: Their words, with each seed as a text.
        vectors_of: Gives a vector for each spelling.
    """

    def __init__(self, seeds: Words, vectors_of: FormVectors) -> None:
        self._vectors_of = vectors_of
        shares = np.where(seeds.is_content, 1, 0.01)[:, None]
        self._vectors = _unit(row_sums(self._of_forms(seeds.forms)[seeds.form_ids] * shares, seeds.bounds))

    def favour(self, ranking: Ranking) -> Ranking:
        """The ranking with the odds of near phrases, or scores that are no probabilities, multiplied."""
        phrases, words, scores = ranking.phrases, ranking.phrases.words, ranking.scores
        if not len(phrases):
            return ranking
        cosines = (self._of_forms(words.forms) @ self._vectors.T).max(1)[words.form_ids] * words.is_content
        nearest = np.maximum.reduceat(
            cosines[ranges(phrases.first, phrases.lengths)], bounds_of(phrases.lengths)[:-1]
        )
        factors = _MAX_FACTOR ** np.interp(nearest, (_UNRELATED, _RELATED), (0, 1))
        if ranking.threshold is None:
            return replace(ranking, scores=scores * factors)
        return replace(ranking, scores=scores * factors / (scores * factors + 1 - scores))

    def _of_forms(self, forms: Sequence[str]) -> Floats:
        return _unit(self._vectors_of(list(forms)))


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return unit
