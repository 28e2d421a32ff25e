"""RAKE: Rose, Engel, Cramer and Cowley, "Automatic Keyword Extraction from Individual Documents" (2010)."""

import numpy as np

from kpipe.extraction.extractor import Extractor
from kpipe.extraction.phrases import Phrases, Ranking
from kpipe.extraction.spans import join_runs
from kpipe.languages import ENGLISH, Language
from kpipe.text.arrays import ranges
from kpipe.text.words import Words


class Rake(Extractor):
    """Takes the runs of words between stop words and marks, and scores each by the sum over its words.

    A word's score is the mean length of the runs that it is in: the paper's degree over frequency.

    Example:
        >>> (found,) = Rake().extract(["Undersea power cables are tied to the grid."], top=1)
        >>> found[0].text, found[0].score
        ('Undersea power cables', 9.0)
    """

    def __init__(self, language: Language = ENGLISH) -> None:
        self.language = language

    def rank(self, texts: list[str]) -> Ranking:
        """Every such run in a few texts, with its score."""
        words = Words.split(texts, self.language)
        phrases = Phrases(words, join_runs(words, words.is_content))
        lengths = phrases.spans.lengths
        terms = phrases.terms[ranges(phrases.spans.first, lengths)]
        degree = np.bincount(terms, np.repeat(lengths, lengths), len(words))
        frequency = np.maximum(np.bincount(terms, minlength=len(words)), 1)
        word_scores = (degree / frequency)[phrases.terms]
        return Ranking(phrases, phrases.mean(word_scores) * phrases.lengths)
