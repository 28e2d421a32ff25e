"""RAKE: Rose, Engel, Cramer and Cowley, "Automatic Keyword Extraction from Individual Documents" (2010)."""

import numpy as np

from kpipe.extraction.extractor import Extractor
from kpipe.extraction.phrases import Phrases, Ranking
from kpipe.extraction.spans import join_runs
from kpipe.text.arrays import ranges
from kpipe.text.words import Words


class Rake(Extractor):
    """Phrases lie between stop words and marks. Each sums its words' degree over frequency."""

    def rank(self, texts: list[str]) -> Ranking:
        words = Words.split(texts, self.language)
        phrases = Phrases(words, join_runs(words, words.is_content))
        lengths = phrases.spans.stop - phrases.spans.first
        terms = phrases.terms[ranges(phrases.spans.first, lengths)]
        degree = np.bincount(terms, np.repeat(lengths, lengths), len(words))
        frequency = np.maximum(np.bincount(terms, minlength=len(words)), 1)
        return Ranking(phrases, phrases.mean((degree / frequency)[phrases.terms]) * phrases.lengths)
