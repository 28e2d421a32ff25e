"""Grouping mentions into phrases, and a model's scores for them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from kpipe.extraction.spans import Spans
from kpipe.languages import Language
from kpipe.text.arrays import Bools, Floats, Ints, bounds_of, range_sums
from kpipe.text.key_hashes import Hashes
from kpipe.text.words import Words

_TEXT_STEP = np.uint64(0xD6E8FEB86659FD93)  # any large odd number sets the hashes of two texts apart


class Phrases:
    """The mentions in a batch of texts, grouped within each text where they differ only by inflection.

    Phrases are numbered in the order of their first mentions.

    Attributes:
        spans: The mentions.
        of_mention: Each mention's phrase.
        counts: How many mentions each has.
        first_mentions: The number of each one's first mention.
        first: The first word of that mention.
        lengths: The words in that mention.
        text_ids: The text that each is in.
    """

    def __init__(self, words: Words, spans: Spans) -> None:
        self.words = words
        self.spans = spans
        self.of_mention, self.first_mentions = _grouped(
            words.key_hashes.of_runs(*spans), words.text_ids[spans.first]
        )
        self.counts: Ints = np.bincount(self.of_mention)
        self.first = spans.first[self.first_mentions]
        self.lengths = spans.lengths[self.first_mentions]
        self.text_ids = words.text_ids[self.first]

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def stems(self) -> list[str]:
        """Each phrase's key: its words in lower case, uninflected, and without hyphens."""
        return _span_keys(self.words, self.spans.take(self.first_mentions))

    def mean(self, of_words: Floats) -> Floats:
        """The mean over the words of a mention, and then over a phrase's mentions."""
        of_mentions = range_sums(of_words, *self.spans) / self.spans.lengths
        return np.bincount(self.of_mention, of_mentions, len(self)) / self.counts

    @cached_property
    def terms(self) -> Ints:
        """For each word, a number that it shares with its inflections in its text."""
        return _grouped(self.words.key_hashes.hashes, self.words.text_ids)[0]

    @cached_property
    def term_counts(self) -> Ints:
        """For each word, how often it occurs in its text, in any inflection."""
        return np.bincount(self.terms)[self.terms]

    @cached_property
    def acronym_counts(self) -> Ints:
        """For each phrase, how often its text uses an acronym that it defines for that phrase."""
        long_forms, acronym_words = self._definitions
        counts = np.zeros(len(self), np.int64)
        counts[long_forms] = self.term_counts[acronym_words]
        return counts

    @cached_property
    def defined_acronyms(self) -> tuple[Ints, Ints]:
        """Every two phrases of which the text defines the second as the acronym of the first."""
        long_forms, acronym_words = self._definitions
        is_lone, phrase_of_word = self.spans.lengths == 1, np.full(len(self.words), -1)
        phrase_of_word[self.spans.first[is_lone]] = self.of_mention[is_lone]
        acronyms = phrase_of_word[acronym_words]
        return long_forms[acronyms >= 0], acronyms[acronyms >= 0]

    @cached_property
    def _definitions(self) -> tuple[Ints, Ints]:
        """The phrases that an acronym in brackets follows, and the words that are those acronyms."""
        first, stop = self.words.long_forms
        long_form_ending_at = np.full(len(self.words) + 1, -1)
        long_form_ending_at[stop] = first
        defining = long_form_ending_at[self.spans.stop] == self.spans.first
        return self.of_mention[defining], self.spans.stop[defining] + 1


@dataclass(frozen=True)
class Ranking:
    """What a model finds in a batch of texts.

    Attributes:
        phrases: All that it considered.
        scores: For each phrase, higher for a better one.
        types: For each mention, if the model gives types.
        threshold: If it is set, the scores are probabilities, the mentions may overlap, and a phrase is
            accepted from this score up. If not, every phrase is accepted.
    """

    phrases: Phrases
    scores: Floats
    types: list[str] | None = None
    threshold: float | None = None

    def after(self, n_characters: Sequence[int]) -> Self:
        """This ranking without so many first characters of each text. The scores stay."""
        return self._on_words(*self.phrases.words.after(n_characters)) if any(n_characters) else self

    def _on_words(self, words: Words, remain: Bools) -> Self:
        spans, new_numbers = self.phrases.spans, bounds_of(remain)
        kept = np.flatnonzero(remain[spans.first])
        phrases = Phrases(words, Spans(new_numbers[spans.first[kept]], new_numbers[spans.stop[kept]]))
        scores = self.scores[self.phrases.of_mention[kept[phrases.first_mentions]]]
        return replace(
            self, phrases=phrases, scores=scores, types=self.types and [self.types[i] for i in kept]
        )

    def places(self) -> Ints:
        """Each phrase's place in its text's list, from 0. The earlier wins a tie."""
        text_ids = self.phrases.text_ids
        places = np.empty_like(text_ids)
        places[self.best_first()] = np.arange(len(places)) - np.searchsorted(text_ids, text_ids)
        return places

    def best_first(self) -> Ints:
        """The phrases by text, then by score."""
        return np.lexsort((-self.scores, self.phrases.text_ids))


def phrase_keys(phrases: Sequence[str], language: Language) -> list[str]:
    """What `Phrases.stems` would be for each of these phrases."""
    words = Words.split(phrases, language)
    return _span_keys(words, Spans(words.bounds[:-1], words.bounds[1:]))


def _span_keys(words: Words, spans: Spans) -> list[str]:
    """Slices of one string of all the words' keys, which is quicker than joining each span's."""
    spaced = [f"{key} " if key else "" for key in words.keys]
    offsets = bounds_of(np.fromiter(map(len, spaced), np.int64, len(spaced))[words.form_ids])
    line, starts = "".join(words.spread(spaced)), offsets[spans.first]
    ends = np.maximum(offsets[spans.stop] - 1, starts)
    return [line[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def _grouped(hashes: Hashes, text_ids: Ints) -> tuple[Ints, Ints]:
    """Each item's group, of one hash in one text, and each group's first item, by which they are ordered."""
    in_text = hashes + text_ids.astype(np.uint64) * _TEXT_STEP
    order = np.argsort(in_text)
    in_order = in_text[order]
    starts = np.flatnonzero(np.append(True, in_order[1:] != in_order[:-1])[: len(order)])
    first_of_item = np.empty_like(order)
    first_of_item[order] = np.minimum.reduceat(order, starts).repeat(np.diff(starts, append=len(order)))
    is_first = first_of_item == np.arange(len(order))
    return bounds_of(is_first)[first_of_item], np.flatnonzero(is_first)
