"""Runs of words, and ways of making them that need no grammar."""

from typing import NamedTuple

import numpy as np

from kpipe.text.arrays import Bools, Ints, ranges
from kpipe.text.words import Words

MAX_RUN_WORDS = 12  # a longer run is a list without commas, and is cut into several


class Spans(NamedTuple):
    """Runs of words, in order: `first[i]` up to but not including `stop[i]`."""

    first: Ints
    stop: Ints

    @property
    def lengths(self) -> Ints:
        """How many words each has."""
        return self.stop - self.first

    def take(self, chosen: Ints | Bools) -> "Spans":
        """Those with these numbers, or those where a mask is true."""
        return Spans(self.first[chosen], self.stop[chosen])


def join_runs(words: Words, inside: Bools, may_end: Bools | None = None) -> Spans:
    """The runs of `inside` words, each cut back to its last word that `may_end` a phrase."""
    begins = inside & (~np.roll(inside, 1) | words.opens_block)
    index = np.arange(len(inside))
    place_in_run = index - np.maximum.accumulate(np.where(begins, index, 0))
    begins = inside & (place_in_run % MAX_RUN_WORDS == 0)
    first = np.flatnonzero(begins)
    enders = np.flatnonzero(inside if may_end is None else inside & may_end)
    stop = np.zeros_like(first)
    np.maximum.at(stop, np.cumsum(begins)[enders] - 1, enders + 1)
    runs = Spans(first, stop).take(stop > 0)
    return runs.take(is_longer_than_a_letter(words, runs))


def is_longer_than_a_letter(words: Words, spans: Spans) -> Bools:
    """Which spans have two characters or more."""
    return words.ends[spans.stop - 1] - words.starts[spans.first] > 1


def subspans(spans: Spans, max_words: int) -> Spans:
    """Every run of up to `max_words` within each span."""
    starts = ranges(spans.first, spans.lengths)
    choices = np.minimum(np.repeat(spans.stop, spans.lengths) - starts, max_words)
    return Spans(np.repeat(starts, choices), ranges(starts + 1, choices))
