"""The no-model baseline: noun phrases by their length, count and position."""

import numpy as np

from kpipe.baselines.base import TaggedBaseline
from kpipe.extraction.candidates import Tags, noun_phrases
from kpipe.extraction.phrases import Phrases, Ranking
from kpipe.text.words import Words


class NounPhrases(TaggedBaseline):
    """`salience` with every word's weight at 1, so the gap between the two is the encoder's doing."""

    @staticmethod
    def rank_tagged(words: Words, tags: Tags) -> Ranking:
        phrases = Phrases(words, noun_phrases(words, tags))
        return Ranking(phrases, phrases.salience(np.ones(len(words))))
