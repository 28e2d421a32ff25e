"""The rule-based candidates (the paper's R)."""

import numpy as np

from kpipe.extraction.spans import Spans, join_runs, subspans
from kpipe.scienceie.data.analysis import Analysis
from kpipe.text.arrays import Bools, range_sums
from kpipe.text.tags import is_noun, is_noun_or_adjective
from kpipe.text.words import Words

_MAX_NGRAM_WORDS = 3


def rule_candidates(analysis: Analysis) -> Spans:
    """Runs of nouns, adjectives and hyphenated words that end in a noun; then words in capitals.

    A candidate must be longer than a letter, and hold a content word.
    """
    words, tags = analysis.words, analysis.tags
    is_hyphen = _is_joining_hyphen(words)
    after_hyphen, before_hyphen = np.roll(is_hyphen, 1), np.roll(is_hyphen, -1)
    inside = (words.is_content & is_noun_or_adjective(tags)) | before_hyphen | is_hyphen | after_hyphen
    may_end = (is_noun(tags) | (after_hyphen & (tags == "CD"))) & ~before_hyphen  # as in "COVID-19"
    phrases = join_runs(words, inside, may_end)
    capitals = np.flatnonzero(words.where(lambda form: len(form) > 1 and form.isupper() and form.isalnum()))
    first, stop = np.append(phrases.first, capitals), np.append(phrases.stop, capitals + 1)
    has_content = range_sums(words.is_content, first, stop) > 0
    return Spans(first[has_content], stop[has_content])


def ngram_candidates(analysis: Analysis) -> Spans:
    """Every short run of content words: the paper's baseline of simply adding more candidates."""
    return subspans(join_runs(analysis.words, analysis.words.is_content), _MAX_NGRAM_WORDS)


def _is_joining_hyphen(words: Words) -> Bools:
    """Which tokens are hyphens between two words or numbers, with no space on either side."""
    is_alphanumeric = words.where(str.isalnum)
    joins_left = words.is_glued & np.roll(is_alphanumeric, 1)
    joins_right = np.roll(words.is_glued & is_alphanumeric, -1)
    return words.where(lambda form: form in "-–‐") & joins_left & joins_right
