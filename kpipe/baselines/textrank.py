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
        is_node = words.is_content & is_noun_or_adjective(tags)
        phrases = Phrases(words, join_runs(words, is_node))
        second = np.flatnonzero(is_node & np.roll(is_node, 1) & ~words.opens_block)
        edges = np.unique(np.sort([phrases.terms[second - 1], phrases.terms[second]], axis=0), axis=1)
        ranks = pagerank(edges[0], edges[1], np.ones(edges.shape[1]), len(words))
        return Ranking(phrases, phrases.mean(ranks[phrases.terms]) * phrases.lengths)
