"""A score from a formula: for `noun-phrases`, for taggers without a scorer, and as one of its features."""

import numpy as np

from kpipe.extraction.phrases import Phrases
from kpipe.text.arrays import Floats, Ints

# A logistic fit on the Inspec and DUC training and dev sets and on whole ScienceIE articles, rounded.
_WEIGHT_POWER = 1.5
_MENTIONS_POWER = 0.7
_WORD_COUNT_POWER = 0.2
_POSITION_POWER = -0.55
_FLAT_AFTER_WORDS = 400
_LENGTH_FACTORS = np.array([np.nan, 0.2, 1.0, 1.1, 0.8, 0.55, 0.4, 0.2])  # by words; 7 or more last
_ACRONYM_FACTOR = 1.8


def formula_scores(phrases: Phrases, weights: Floats, counts: Floats | Ints | None = None) -> Floats:
    """Scores that favour heavy words, repetition, an early start and two or three words.

    Args:
        phrases: What to score.
        weights: For each word, how much it matters.
        counts: For each phrase, how many of its mentions count. By default, all. Several rows of
            counts give a row of scores for each.
    """
    words, counts = phrases.words, phrases.counts if counts is None else counts
    word_counts = np.exp(phrases.mean(np.log(phrases.term_counts)))
    position = 1 + np.minimum(words.positions[phrases.first], _FLAT_AFTER_WORDS) / 10
    scores: Floats = (
        phrases.mean(weights) ** _WEIGHT_POWER
        * (counts + phrases.acronym_counts) ** _MENTIONS_POWER
        * word_counts**_WORD_COUNT_POWER
        * position**_POSITION_POWER
        * _LENGTH_FACTORS.take(phrases.lengths, mode="clip")
        * np.where((phrases.lengths == 1) & words.is_acronym[phrases.first], _ACRONYM_FACTOR, 1)
    )
    return scores
