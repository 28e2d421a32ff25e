"""TextRank: Mihalcea and Tarau, "TextRank: Bringing Order into Texts" (2004)."""

import numpy as np

from kpipe.baselines.base import TaggedBaseline, pagerank
from kpipe.extraction.phrases import Phrases, Ranking
from kpipe.extraction.spans import join_runs
from kpipe.text.tags import Tags, is_noun_or_adjective
from kpipe.text.words import Words


class TextRank(TaggedBaseline):
    """PageRank over adjacent nouns and adjectives. Each run of them sums its words' ranks.

    The paper joins only the top third of the words; ranking every run lets `top` choose how many.
    """

    @staticmethod
    def rank_tagged(words: Words, tags: Tags) -> Ranking:
        """Every whole run of nouns and adjectives, with its score."""
        is_node = words.is_content & is_noun_or_adjective(tags)
        phrases = Phrases(words, join_runs(words, is_node))
        after_a_node = np.flatnonzero(is_node & np.roll(is_node, 1) & ~words.opens_block)
        neighbours = np.sort([phrases.terms[after_a_node - 1], phrases.terms[after_a_node]], axis=0)
        one, other = np.unique(neighbours, axis=1)  # an edge counts once, however often its words meet
        ranks = pagerank(one, other, np.ones(len(one)), len(words))
        return Ranking(phrases, phrases.mean(ranks[phrases.terms]) * phrases.lengths)
