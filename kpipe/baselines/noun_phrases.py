"""The no-model baseline: noun phrases by their length, count and position."""

import numpy as np

from kpipe.baselines.base import TaggedBaseline
from kpipe.extraction.candidates import noun_phrases
from kpipe.extraction.formula import formula_scores
from kpipe.extraction.phrases import Phrases, Ranking
from kpipe.extraction.symbols import word_classes
from kpipe.text.tags import Tags
from kpipe.text.words import Words


class NounPhrases(TaggedBaseline):
    """Whole noun phrases, scored by a formula in which every word weighs the same."""

    @staticmethod
    def rank_tagged(words: Words, tags: Tags) -> Ranking:
        """Every whole noun phrase, with its score."""
        phrases = Phrases(words, noun_phrases(words, word_classes(tags, words.language)))
        return Ranking(phrases, formula_scores(phrases, np.ones(len(words))))
