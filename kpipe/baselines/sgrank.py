"""SGRank: Danesh, Sumner and Martin, "SGRank: Combining Statistical and Graphical Methods to Improve
the State of the Art in Unsupervised Keyphrase Extraction" (2015).
"""

import math

import numpy as np

from kpipe.baselines.base import TaggedBaseline, pagerank
from kpipe.extraction.candidates import (
    Spans,
    Tags,
    is_content,
    is_noun,
    is_noun_or_adjective,
    join_runs,
    subspans,
)
from kpipe.extraction.phrases import Phrases, Ranking
from kpipe.text.arrays import Floats, Ints
from kpipe.text.words import Words

_MAX_WORDS = 6
_GRAPH_TERMS = 100
_WINDOW_WORDS = 1500
_CUTOFF_WORDS = 3000


class SGRank(TaggedBaseline):
    """Statistical weights choose the terms of a graph, whose edges weaken with distance.

    There is no background corpus, so the paper's IDF of single words is left out.
    """

    @staticmethod
    def rank_tagged(words: Words, tags: Tags) -> Ranking:
        runs = join_runs(words, words.where(is_content) & is_noun_or_adjective(tags))
        first, stop = subspans(runs, _MAX_WORDS)
        ends_well = is_noun(tags)[stop - 1]
        phrases = Phrases(words, Spans(first[ends_well], stop[ends_well]))
        weights = _statistical_weights(phrases)

        one, other, closeness = _edges(phrases, Ranking(phrases, weights).places())
        ranks = pagerank(one, other, closeness * weights[one] * weights[other], len(weights))
        # Terms outside the graph all have the lowest rank; their weights put them in order.
        return Ranking(phrases, ranks + 1e-6 * weights)


def _statistical_weights(phrases: Phrases) -> Floats:
    """Count, less the mentions inside longer terms, by length and by an early first mention."""
    first, stop = phrases.spans
    is_longest = (np.diff(first, append=-1) != 0) & (np.diff(np.maximum.accumulate(stop), prepend=0) > 0)
    own_counts = np.bincount(phrases.of_mention, is_longest, len(phrases.counts))
    position = np.minimum(phrases.words.positions[phrases.first] + 1, _CUTOFF_WORDS / math.e)
    weights: Floats = np.maximum(own_counts, 0.01) * phrases.lengths * np.log(_CUTOFF_WORDS / position)
    return weights


def _edges(phrases: Phrases, places: Ints) -> tuple[Ints, Ints, Floats]:
    """Each pair of a text's heaviest terms, with the mean closeness of their mentions."""
    in_graph = places[phrases.of_mention] < _GRAPH_TERMS
    terms, first = phrases.of_mention[in_graph], phrases.spans.first[in_graph]
    where = first + _WINDOW_WORDS * phrases.words.text_ids[first]  # texts lie a window apart
    sums, counts = np.zeros((2, len(places), _GRAPH_TERMS))
    partners = np.zeros(sums.shape, np.int64)
    for ahead in range(1, len(terms)):
        near = np.flatnonzero(where[ahead:] - where[:-ahead] < _WINDOW_WORDS)
        if not len(near):
            break
        near = near[terms[near] != terms[near + ahead]]
        one, other = np.sort([terms[near], terms[near + ahead]], axis=0)
        distance = np.maximum(where[near + ahead] - where[near], 1)
        np.add.at(sums, (one, places[other]), np.log(_WINDOW_WORDS / distance))
        np.add.at(counts, (one, places[other]), 1)
        partners[one, places[other]] = other
    linked = np.nonzero(counts)
    return linked[0], partners[linked], sums[linked] / counts[linked]
