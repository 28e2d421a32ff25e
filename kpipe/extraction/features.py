"""What the scorer knows of each candidate phrase. Saved scorers know the columns by their order."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kpipe.extraction.candidates import Candidates
from kpipe.extraction.formula import formula_scores
from kpipe.extraction.overlaps import nested_pairs
from kpipe.extraction.phrases import Phrases, Ranking
from kpipe.languages.grammar import SYMBOLS
from kpipe.text.arrays import Bools, Floats, Ints, bounds_of, ranges, row_of_each, row_sums, sums_by

Columns = Iterator[Floats | Ints | Bools]

N_PLACES = 5  # a mention's words, its first, its last, and the words before and after it
MIN_WEIGHT = 0.05
_SYMBOL_NUMBERS = np.zeros(128, np.int64)
_SYMBOL_NUMBERS[list(map(ord, SYMBOLS))] = range(len(SYMBOLS))
_LONG_TEXT_WORDS = 10_000  # longer texts are all alike to the scorer, which was fitted on none
_MANY_MENTIONS = 200
_PRIOR_WORDS = 10
_TEXT_SCALE = 5  # texts' means differ far less than words do
_PART_COUNT = 0.1  # the count, in the formula, of a phrase that is never a whole noun phrase


class Place(NamedTuple):
    """The words in one place of each phrase's mentions, as a ragged array, with each one's share.

    The number after the batch's last word stands for no word, as before the first of a paragraph.
    """

    words: Ints
    shares: Floats
    bounds: Ints

    def mean(self, of_words: Floats) -> Floats:
        """For each phrase, the mean of these rows."""
        return row_sums(of_words.take(self.words, axis=0) * self.shares[:, None], self.bounds)

    def mean_of_numbers(self, of_words: Floats | Ints | Bools) -> Floats:
        """`mean`, for one number a word."""
        return np.add.reduceat(of_words[self.words] * self.shares, self.bounds[:-1])


class Features:
    """The features of a batch's candidates.

    Args:
        candidates: The mentions.
        weights: For each word, the attention that it receives, or a tagger's estimate of that.
    """

    def __init__(self, candidates: Candidates, weights: Floats) -> None:
        self.candidates = candidates
        self.phrases = Phrases(candidates.words, candidates.spans)
        self.weights = np.maximum(weights, MIN_WEIGHT)

    def table(self) -> Floats:
        """A row for each phrase."""
        groups = (self._shape, self._repetition, self._nesting, self._position, self._attention)
        columns = [column for group in groups for column in group()]
        table = np.zeros((len(columns) + N_PLACES * len(SYMBOLS), len(self.phrases)), np.float32)
        for row, column in zip(table, columns, strict=False):
            row[:] = column
        self._add_symbol_shares(table[len(columns) :].reshape(N_PLACES, -1))
        return table.T

    @cached_property
    def places(self) -> list[Place]:
        """The words of the phrases, their first words, their last, and those before and after them."""
        phrases, words = self.phrases, self.phrases.words
        by_phrase = np.argsort(phrases.of_mention, kind="stable")
        spans, bounds = phrases.spans.take(by_phrase), bounds_of(phrases.counts)
        shares = (1 / phrases.counts[phrases.of_mention[by_phrase]]).astype(np.float32)
        is_edge = np.append(words.opens_block, True)
        before = np.where(is_edge[spans.first], len(words), spans.first - 1)
        after = np.where(is_edge[spans.stop], len(words), spans.stop)
        inside = Place(
            ranges(spans.first, spans.lengths),
            np.repeat(shares / spans.lengths.astype(np.float32), spans.lengths),
            bounds_of(spans.lengths)[bounds],
        )
        return [
            inside,
            *(Place(edge, shares, bounds) for edge in (spans.first, spans.stop - 1, before, after)),
        ]

    @cached_property
    def texts(self) -> Place:
        """The words of each text, whose mean tells what kind of text it is. A short one tells little."""
        words = self.phrases.words
        n_words = np.diff(words.bounds)
        shares = np.repeat(_TEXT_SCALE / (n_words + _PRIOR_WORDS), n_words + 1).astype(np.float32)
        with_no_word = np.insert(np.arange(len(words)), words.bounds[1:], len(words))  # so that none is empty
        return Place(with_no_word, shares, bounds_of(n_words + 1))

    @cached_property
    def nested(self) -> tuple[Ints, Ints]:
        """Every two mentions of which the first holds the second."""
        return nested_pairs(self.phrases.spans)

    def _add_symbol_shares(self, cells: Floats) -> None:
        """Each symbol's share in each place of each phrase. A place's `cells` are by symbol, then phrase."""
        symbols = _SYMBOL_NUMBERS[np.append(self.candidates.symbols.of_words, ord("|"))] * len(self.phrases)
        for of_place, place in zip(cells, self.places, strict=True):
            np.add.at(of_place, symbols[place.words] + row_of_each(place.bounds), place.shares)

    def _shape(self) -> Columns:
        phrases, words, found = self.phrases, self.phrases.words, self.candidates
        yield from (phrases.lengths == length for length in (1, 2, 3, 4))
        yield np.log(phrases.lengths)
        yield np.log(self._mean(words.ends - words.starts))
        yield from map(self._mean, (words.is_capitalised, words.is_acronym, words.in_heading))
        yield self._mean(words.traits.is_alphabetic)
        for is_kind in (found.is_chunk, found.is_name, found.is_compound, found.is_marked):
            yield self._share(is_kind)
        is_defined = np.zeros(len(words), np.bool_)
        is_defined[phrases.terms[words.long_forms[1] + 1]] = True
        yield is_defined[phrases.terms[phrases.first]] & (phrases.lengths == 1)

    def _repetition(self) -> Columns:
        phrases = self.phrases
        counts, word_counts = _log_count(phrases.counts), _log_count(phrases.term_counts)
        yield from (counts, phrases.counts == 1, _log_count(1 + phrases.acronym_counts))
        yield _log_count(1 + self._whole_counts)
        yield self._mean(word_counts)
        yield from (word_counts[phrases.first], word_counts[phrases.first + phrases.lengths - 1])
        inside = self.places[0]
        yield np.minimum.reduceat(word_counts[inside.words], inside.bounds[:-1]) - counts
        yield counts - _maximum_by(phrases.text_ids, counts)[phrases.text_ids]

    def _nesting(self) -> Columns:
        """Whether a phrase stands alone, or is a piece of a longer one that keeps coming back."""
        phrases, spans, found = self.phrases, self.phrases.spans, self.candidates
        outer, inner = self.nested
        counts = _log_count(phrases.counts)
        count_of = counts[phrases.of_mention]
        starts_later, ends_sooner = (
            spans.first[inner] > spans.first[outer],
            spans.stop[inner] < spans.stop[outer],
        )
        for is_outer in (found.is_chunk[outer], found.is_name[outer], found.is_marked[outer]):
            for is_cut in (starts_later, ends_sooner):
                yield self._share(np.bincount(inner[is_outer & is_cut], minlength=len(count_of)) > 0)
        for is_cut in (starts_later, ends_sooner):
            commonest_outer = _maximum_by(
                phrases.of_mention[inner[is_cut]], count_of[outer[is_cut]], len(phrases)
            )
            yield from (commonest_outer, (commonest_outer == counts) & (counts > 0))
        is_long = spans.lengths[inner] > 1
        yield _maximum_by(phrases.of_mention[outer[is_long]], count_of[inner[is_long]], len(phrases)) - counts

    def _position(self) -> Columns:
        phrases, words = self.phrases, self.phrases.words
        n_words = np.diff(words.bounds)[phrases.text_ids]
        first = words.positions[phrases.first]
        firsts = self.places[1]
        last = words.positions[firsts.words[firsts.bounds[1:] - 1]]
        sentences = np.cumsum(words.opens_sentence)
        sentence: Ints = sentences[phrases.first] - sentences[words.bounds[phrases.text_ids]]
        yield np.log(np.minimum(n_words, _LONG_TEXT_WORDS))
        yield np.log1p(np.minimum(first, _LONG_TEXT_WORDS))
        yield from (first / n_words, last / n_words, sentence == 0, sentence == 1)
        first_sentence = sentences == sentences[words.bounds[words.text_ids]]
        yield self._mean(np.bincount(phrases.terms, first_sentence)[phrases.terms] > 0)

    def _attention(self) -> Columns:
        phrases, logs = self.phrases, np.log(self.weights)
        yield self._mean(logs)
        yield from (place.mean_of_numbers(np.append(logs, 0)) for place in self.places[1:])
        yield self._mean(_log_count(np.bincount(phrases.terms, self.weights))[phrases.terms])
        two_counts = np.stack([phrases.counts, np.maximum(self._whole_counts, _PART_COUNT)])
        for scores in formula_scores(phrases, self.weights, two_counts):
            yield _log_count(scores)
            yield np.log(scores / _maximum_by(phrases.text_ids, scores)[phrases.text_ids])
            yield np.log1p(np.minimum(Ranking(phrases, scores).places(), _LONG_TEXT_WORDS))

    @cached_property
    def _whole_counts(self) -> Floats:
        return sums_by(self.phrases.of_mention, self.candidates.is_chunk, len(self.phrases))

    def _mean(self, of_words: Floats | Ints | Bools) -> Floats:
        return self.places[0].mean_of_numbers(of_words)

    def _share(self, of_mentions: Bools) -> Floats:
        return np.bincount(self.phrases.of_mention, of_mentions, len(self.phrases)) / self.phrases.counts


def _log_count(counts: Ints | Floats) -> Floats:
    return np.log(np.minimum(counts, _MANY_MENTIONS))


def _maximum_by(rows: Ints, values: Floats, n_rows: int | None = None) -> Floats:
    """The greatest of the values in each row, or 0."""
    greatest = np.zeros(rows.max(initial=-1) + 1 if n_rows is None else n_rows)
    np.maximum.at(greatest, rows, values)
    return greatest
