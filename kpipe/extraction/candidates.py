"""Finding the runs of words that could be keyphrases."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kpipe.text.arrays import Bools, Ints, ranges
from kpipe.text.words import Words

Tags = NDArray[np.str_]

MAX_RUN_WORDS = 12  # a longer run is a list without commas, and is cut into several


class Spans(NamedTuple):
    """Runs of words, in order: `first[i]` up to but not including `stop[i]`."""

    first: Ints
    stop: Ints


def is_noun(tags: Tags) -> Bools:
    return np.strings.startswith(tags, "NN")


def is_noun_or_adjective(tags: Tags) -> Bools:
    return is_noun(tags) | np.strings.startswith(tags, "JJ")


def join_runs(words: Words, inside: Bools, may_end: Bools | None = None) -> Spans:
    """The runs of `inside` words, each cut back to its last word that may end a phrase."""
    begins = inside & (~np.roll(inside, 1) | words.opens_block)
    index = np.arange(len(inside))
    begins = inside & ((index - np.maximum.accumulate(index * begins)) % MAX_RUN_WORDS == 0)
    first = np.flatnonzero(begins)
    enders = np.flatnonzero(inside if may_end is None else inside & may_end)
    stop = np.zeros_like(first)
    np.maximum.at(stop, np.cumsum(begins)[enders] - 1, enders + 1)
    first, stop = first[stop > 0], stop[stop > 0]
    longer_than_a_letter = words.ends[stop - 1] - words.starts[first] > 1
    return Spans(first[longer_than_a_letter], stop[longer_than_a_letter])


def with_numbers(words: Words, spans: Spans) -> Spans:
    """Each name takes a number that follows it, as in "Apollo 11", unless that starts a date or a sum."""
    grammar = words.language.grammar
    is_date, goes_on = words.where(grammar.date_word.fullmatch), ~words.opens_block
    is_name = words.where(lambda form: form[0].isupper()) & ~is_date
    is_number = words.where(grammar.name_number.fullmatch) & goes_on
    is_counted = (is_date | words.where(grammar.counted.__contains__)) & goes_on
    numbered = is_name & np.roll(is_number, -1) & ~np.roll(is_counted, -2)
    is_free = spans.stop != np.roll(spans.first, -1)  # "5A" may start the next span
    return Spans(spans.first, spans.stop + (numbered[spans.stop - 1] & is_free))


def noun_phrases(words: Words, tags: Tags) -> Spans:
    """Runs of adjectives, nouns and modifying participles that end in a noun, or in its number."""
    grammar, content = words.language.grammar, words.is_content
    adjective = content & (tags == "JJ")
    noun = content & (is_noun(tags) | words.where(grammar.coined.fullmatch))
    plain = noun | adjective | (content & words.where(lambda form: "-" in form))

    # A participle before a noun is a modifier, not a verb, where a noun phrase must be under way.
    before = np.roll(tags, 1)
    after_determiner = (np.isin(before, grammar.determiner_tags) | np.roll(adjective, 1)) & ~words.opens_block
    after_link = words.opens_sentence | np.isin(before, grammar.link_tags) | np.roll(plain, 1)
    participle = ((tags == "VBG") & after_determiner) | ((tags == "VBN") & (after_determiner | after_link))
    return with_numbers(words, join_runs(words, plain | (content & participle & np.roll(plain, -1)), noun))


def subspans(spans: Spans, max_words: int) -> Spans:
    """Every run of up to `max_words` within each span."""
    lengths = spans.stop - spans.first
    starts = ranges(spans.first, lengths)
    choices = np.minimum(np.repeat(spans.stop, lengths) - starts, max_words)
    return Spans(np.repeat(starts, choices), ranges(starts + 1, choices))
