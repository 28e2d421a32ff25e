"""R, the rule-based candidates."""

import numpy as np

from kpipe.extraction.candidates import Spans, is_noun, is_noun_or_adjective, join_runs, subspans
from kpipe.scienceie.analysis import Analysis
from kpipe.text.arrays import range_sums

_MAX_NGRAM_WORDS = 3


def rule_candidates(analysis: Analysis) -> Spans:
    """Runs of nouns and adjectives that end in a noun, and words in capitals.

    A candidate must be longer than a letter, and hold a letter and no symbol.
    """
    words, tags = analysis.words, analysis.tags
    content = words.is_content
    joins = words.where("-–‐".__contains__) & words.is_glued & np.roll(words.is_glued, -1)
    alphanumeric = words.where(str.isalnum)
    joins &= np.roll(alphanumeric, 1) & np.roll(alphanumeric, -1)
    after_join = np.roll(joins, 1)
    inside = (content & is_noun_or_adjective(tags)) | joins | after_join | np.roll(joins, -1)
    phrases = join_runs(words, inside, (is_noun(tags) | (after_join & (tags == "CD"))) & ~np.roll(joins, -1))
    capitals = np.flatnonzero(words.where(lambda form: len(form) > 1 and form.isupper() and form.isalnum()))
    first, stop = np.append(phrases.first, capitals), np.append(phrases.stop, capitals + 1)
    has_letter = range_sums(content, first, stop) > 0
    return Spans(first[has_letter], stop[has_letter])


def ngram_candidates(analysis: Analysis) -> Spans:
    """Every short run of content words: Table 2's way of simply adding more candidates."""
    return subspans(join_runs(analysis.words, analysis.words.is_content), _MAX_NGRAM_WORDS)
