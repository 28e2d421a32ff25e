"""The spans that R and G put forward, with what G believes of each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kpipe.extraction.candidates import Spans
from kpipe.extraction.phrases import Phrases
from kpipe.scienceie.analysis import Analysis, Targets
from kpipe.scienceie.brat import Span
from kpipe.scienceie.decoding import Found
from kpipe.scienceie.generator import Beliefs
from kpipe.scienceie.rules import ngram_candidates, rule_candidates
from kpipe.text.arrays import Bools, Floats, Ints, range_sums

_KEY = 64  # no span has so many words


def _keys(first: Ints, stop: Ints) -> Ints:
    keys: Ints = first * _KEY + np.minimum(stop - first, _KEY - 1)
    return keys


def _look_up(keys: Ints, known: Ints, values: np.ndarray, missing: int) -> np.ndarray:
    """The value at each key, from sorted `known` keys."""
    places = np.searchsorted(known, keys)
    places[np.append(known, -1)[places] != keys] = len(known)
    return np.concatenate([values, np.full((1, *values.shape[1:]), missing)])[places]


@dataclass(frozen=True)
class Candidates:
    analysis: Analysis
    beliefs: Beliefs
    sources: Sequence[str]

    @cached_property
    def spans(self) -> Spans:
        keys = np.unique(np.concatenate([self._found[source]() for source in self.sources]))
        first, stop = keys // _KEY, keys // _KEY + keys % _KEY
        has_word = range_sums(self.analysis.words.where(lambda form: form[0].isalnum()), first, stop) > 0
        return Spans(first[has_word], stop[has_word])

    @property
    def _found(self) -> dict[str, Callable[[], Ints]]:
        beliefs = self.beliefs
        return {
            "rules": lambda: _keys(*rule_candidates(self.analysis)),
            "ngrams": lambda: _keys(*ngram_candidates(self.analysis)),
            "generator": lambda: _keys(beliefs.first, beliefs.stop)[beliefs.proposed],
        }

    def come_from(self, source: str) -> Bools:
        return np.isin(_keys(*self.spans), self._found[source]())

    def in_characters(self) -> list[tuple[Span, ...]]:
        """All of them, a text at a time, with no type."""
        n = len(self.spans.first)
        return self.analysis.in_characters(Found(self.spans, [""] * n, np.ones(n), np.arange(n)))

    def types_in(self, targets: Targets) -> Ints:
        """Each candidate's gold type, or -1."""
        return _look_up(_keys(*self.spans), _keys(*targets.spans), targets.types, -1).astype(np.int64)

    @cached_property
    def probabilities(self) -> Floats:
        """G's, for each type."""
        beliefs = self.beliefs
        return _look_up(_keys(*self.spans), _keys(beliefs.first, beliefs.stop), beliefs.probabilities, 0)

    @cached_property
    def shared_probabilities(self) -> Floats:
        """G's, averaged over the mentions of the phrase in its text, and with its abbreviation's."""
        phrases, sums = self.phrases, np.zeros((len(self.phrases.counts), self.probabilities.shape[1]))
        np.add.at(sums, phrases.of_mention, self.probabilities)
        means = sums / phrases.counts[:, None]
        short, long = (phrases.of_mention[mentions] for mentions in self.abbreviations)
        means[short], means[long] = 2 * [(means[short] + means[long]) / 2]
        shared: Floats = means[phrases.of_mention]
        return shared

    @cached_property
    def phrases(self) -> Phrases:
        return Phrases(self.analysis.words, self.spans)

    @cached_property
    def abbreviations(self) -> tuple[Ints, Ints]:
        """Candidates in brackets, each with the likeliest candidate that ends before the bracket."""
        words, (first, stop) = self.analysis.words, self.spans
        likeliest = np.full(len(words) + 1, -1)
        order = np.argsort(self.probabilities.sum(1), kind="stable")
        likeliest[stop[order]] = order
        in_brackets = self.near(words.where("(".__eq__), -1) & self.near(words.where(")".__eq__), 1)
        has_partner = (likeliest[first - 1] >= 0) & (words.positions[first] > 1)
        short = np.flatnonzero(in_brackets & has_partner & (stop - first <= 3))
        return short, likeliest[first[short] - 1]

    def near(self, of_words: np.ndarray, offset: int, beyond: int = 0) -> np.ndarray:
        """The value so many words before or after each candidate, within its text."""
        first, stop = self.spans
        places = np.clip(first + offset if offset < 0 else stop - 1 + offset, 0, len(of_words) - 1)
        text_ids = self.analysis.words.text_ids
        inside = (text_ids[places] == text_ids[first]) & ((places < first) | (places >= stop))
        return np.where(inside, of_words[places], of_words.dtype.type(beyond))
