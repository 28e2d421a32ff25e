"""Grouping mentions into phrases, and scoring phrases from the weights of their words."""

from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from kpipe.extraction.candidates import Spans
from kpipe.text.arrays import Floats, Ints, range_sums
from kpipe.text.stems import stem_phrases
from kpipe.text.words import Words

# The exponents and factors of `salience`: a logistic fit on the Inspec and DUC training and dev
# sets and on whole ScienceIE training articles, rounded.
_WEIGHT_POWER = 1.5
_MENTIONS_POWER = 0.7
_WORD_COUNT_POWER = 0.2
_POSITION_POWER = -0.55
_FLAT_AFTER_WORDS = 400
_LENGTH_FACTORS = np.array([np.nan, 0.2, 1.0, 1.1, 0.8, 0.55, 0.4, 0.2])  # by words; 7 or more last
_ACRONYM_FACTOR = 1.8


class Phrases:
    """The mentions in a batch of texts, grouped within each text by their stems.

    Phrases are numbered in the order of their first mentions.
    """

    def __init__(self, words: Words, spans: Spans) -> None:
        self.words = words
        self.spans = spans
        self._form_stems = stem_phrases(words.forms, words.language)
        stems = words.spread(self._form_stems)
        joined = [
            " ".join(stems[a:b]).replace(" - ", " ")
            for a, b in zip(spans.first.tolist(), spans.stop.tolist(), strict=True)
        ]
        keys = list(zip(words.text_ids[spans.first].tolist(), joined, strict=True))
        self._ids = dict(zip(dict.fromkeys(keys), count()))
        self.of_mention: Ints = np.fromiter(map(self._ids.__getitem__, keys), np.int64, len(keys))
        self.stems = [stem for _, stem in self._ids]
        _, first_mentions, self.counts = np.unique(self.of_mention, return_index=True, return_counts=True)
        self.first = spans.first[first_mentions]
        self.text_ids = words.text_ids[self.first]
        self.lengths = spans.stop[first_mentions] - self.first

    def mean(self, of_words: Floats) -> Floats:
        """The mean over the words of a mention, and then over a phrase's mentions."""
        of_mentions = range_sums(of_words, *self.spans) / (self.spans.stop - self.spans.first)
        return np.bincount(self.of_mention, of_mentions, len(self.counts)) / self.counts

    @cached_property
    def terms(self) -> Ints:
        """For each word, a number that it shares with the words of its stem in its text."""
        ids = dict(zip(dict.fromkeys(self._form_stems), count()))
        of_forms = np.array([ids[stem] for stem in self._form_stems], np.int64)
        keys = self.words.text_ids * len(ids) + of_forms[self.words.form_ids]
        return np.unique(keys, return_inverse=True)[1]

    def salience(self, weights: Floats) -> Floats:
        """Scores that favour heavy words, repetition, an early start and two or three words."""
        acronyms = self.words.where(lambda form: form[:2].isupper() and not form[1:].islower())
        word_counts = np.exp(self.mean(np.log(np.bincount(self.terms)[self.terms])))
        position = 1 + np.minimum(self.words.positions[self.first], _FLAT_AFTER_WORDS) / 10
        scores: Floats = (
            self.mean(weights) ** _WEIGHT_POWER
            * (self.counts + self._mentions_as_acronym(np.flatnonzero(acronyms))) ** _MENTIONS_POWER
            * word_counts**_WORD_COUNT_POWER
            * position**_POSITION_POWER
            * _LENGTH_FACTORS.take(self.lengths, mode="clip")
            * np.where((self.lengths == 1) & acronyms[self.first], _ACRONYM_FACTOR, 1)
        )
        return scores

    def _mentions_as_acronym(self, acronyms: Ints) -> Ints:
        """How often each phrase is named by an acronym that follows it in brackets."""
        counts = np.zeros_like(self.counts)
        defining = np.flatnonzero(np.isin(self.spans.stop + 1, acronyms))
        for mention, stop in zip(defining.tolist(), self.spans.stop[defining].tolist(), strict=True):
            bracket, acronym = self.words.form_ids[stop : stop + 2]
            short = self._ids.get((int(self.words.text_ids[stop]), self._form_stems[acronym]))
            if self.words.forms[bracket] == "(" and short is not None:
                counts[self.of_mention[mention]] = self.counts[short]
        return counts


@dataclass(frozen=True)
class Ranking:
    """What a model finds in a batch of texts: phrases, a score for each, and any mention types."""

    phrases: Phrases
    scores: Floats
    types: list[str] | None = None

    def places(self) -> Ints:
        """Each phrase's place in its text's list, from 0. The earlier wins a tie."""
        text_ids = self.phrases.text_ids
        places = np.empty_like(text_ids)
        places[self.best_first()] = np.arange(len(places)) - np.searchsorted(text_ids, text_ids)
        return places

    def best_first(self) -> Ints:
        """The phrases by text, then by score."""
        return np.lexsort((-self.scores, self.phrases.text_ids))
