"""SGRank: Danesh, Sumner and Martin, "SGRank: Combining Statistical and Graphical Methods to Improve
the State of the Art in Unsupervised Keyphrase Extraction" (2015).
"""

import math
from itertools import pairwise

import numpy as np

from kpipe.baselines.base import TaggedBaseline, pagerank
from kpipe.extraction.phrases import Phrases, Ranking
from kpipe.extraction.spans import Spans, join_runs, subspans
from kpipe.text.arrays import Floats, Ints, sums_by
from kpipe.text.tags import Tags, is_noun, is_noun_or_adjective
from kpipe.text.words import Words

_MAX_WORDS = 6
_GRAPH_TERMS = 100
_WINDOW_WORDS = 1500
_CUTOFF_WORDS = 3000
_BLOCK_POSITIONS = 256
# By distance in words. It is 0 from the window's end on.
_CLOSENESS = np.log(_WINDOW_WORDS / np.maximum(np.arange(_WINDOW_WORDS + 1), 1))


class SGRank(TaggedBaseline):
    """Statistical weights choose the terms of a graph, whose edges weaken with distance.

    There is no background corpus, so the paper's IDF of single words is left out.
    """

    @staticmethod
    def rank_tagged(words: Words, tags: Tags) -> Ranking:
        """Every run of up to six nouns and adjectives that has a noun at its head, with its score."""
        runs = join_runs(words, words.is_content & is_noun_or_adjective(tags))
        first, stop = subspans(runs, _MAX_WORDS)
        has_head = is_noun(tags)[first if words.language.grammar.noun_comes_first else stop - 1]
        phrases = Phrases(words, Spans(first[has_head], stop[has_head]))
        weights = _statistical_weights(phrases)

        one, other, closeness = _edges(phrases, Ranking(phrases, weights).places())
        ranks = pagerank(one, other, closeness * weights[one] * weights[other], len(weights))
        # Terms outside the graph all have the lowest rank; their weights put them in order.
        return Ranking(phrases, ranks + 1e-6 * weights)


def _statistical_weights(phrases: Phrases) -> Floats:
    """The product of a term's length, how early it comes, and its mentions outside longer terms."""
    first, stop = phrases.spans  # in order of their first words, then of length
    is_longest_from_its_start = np.diff(first, append=-1) != 0
    ends_after_earlier_ones = np.diff(np.maximum.accumulate(stop), prepend=0) > 0
    stands_alone = is_longest_from_its_start & ends_after_earlier_ones
    own_counts = sums_by(phrases.of_mention, stands_alone, len(phrases))
    position = np.minimum(phrases.words.positions[phrases.first] + 1.0, _CUTOFF_WORDS / math.e)
    weights: Floats = np.maximum(own_counts, 0.01) * phrases.lengths * np.log(_CUTOFF_WORDS / position)
    return weights


def _edges(phrases: Phrases, places: Ints) -> tuple[Ints, Ints, Floats]:
    """Each pair of a text's heaviest terms, with the mean closeness of their mentions."""
    in_graph = places[phrases.of_mention] < _GRAPH_TERMS
    terms, first = phrases.of_mention[in_graph], phrases.spans.first[in_graph]
    edges: list[tuple[Ints, Ints, Floats]] = [(terms[:0], terms[:0], np.zeros(0))]
    for start, stop in pairwise(np.unique(np.searchsorted(first, phrases.words.bounds))):
        own_terms, columns = np.unique(terms[start:stop], return_inverse=True)
        sums, counts = _closeness(first[start:stop], columns)
        one, other = np.nonzero(np.triu(counts, 1))
        edges.append((own_terms[one], own_terms[other], sums[one, other] / counts[one, other]))
    ones, others, means = map(np.concatenate, zip(*edges, strict=True))
    return ones, others, means


def _closeness(first: Ints, terms: Ints) -> tuple[Floats, Floats]:
    """For every two terms of one text: the summed closeness of their pairs of mentions, and how many pairs.

    It works a block of positions at a time, so time is linear in the text, however dense its terms.
    """
    positions, rows = np.unique(first, return_inverse=True)
    sums, counts = np.zeros((2, terms.max() + 1, terms.max() + 1))
    for start in range(0, len(positions), _BLOCK_POSITIONS):
        block = positions[start : start + _BLOCK_POSITIONS]
        low, high = np.searchsorted(positions, [block[0] - _WINDOW_WORDS, block[-1] + _WINDOW_WORDS])
        near = slice(*np.searchsorted(rows, [low, high]))
        starts_near = np.zeros((high - low, len(sums)))  # which terms start at each position
        starts_near[rows[near] - low, terms[near]] = 1
        starts_in_block = starts_near[start - low :][: len(block)]
        closeness = _CLOSENESS.take(np.abs(positions[low:high, None] - block), mode="clip")
        sums += starts_near.T @ closeness @ starts_in_block
        counts += starts_near.T @ np.sign(closeness) @ starts_in_block
    return sums, counts
