"""What the baselines share: tagged words, and PageRank over a graph for each text."""

from abc import abstractmethod

import numpy as np
from scipy.sparse import coo_array

from kpipe import settings
from kpipe.extraction.extractor import Extractor
from kpipe.extraction.phrases import Ranking
from kpipe.languages import ENGLISH, Language
from kpipe.languages.pipelines import pipeline_for
from kpipe.text.arrays import Floats, Ints
from kpipe.text.tags import Tags, analyse
from kpipe.text.words import Words

_DAMPING = 0.85
_ITERATIONS = 50


class TaggedBaseline(Extractor):
    """A baseline that reads parts of speech. A new one implements `rank_tagged`."""

    def __init__(self, language: Language = ENGLISH) -> None:
        self.language = language
        self._pipeline = pipeline_for(language, settings.spacy_pipeline())

    def rank(self, texts: list[str]) -> Ranking:
        """The scored phrases of a few texts, which spaCy tags first."""
        words = Words.split(texts, self.language)
        return self.rank_tagged(words, analyse(words, self._pipeline).tags)

    @staticmethod
    @abstractmethod
    def rank_tagged(words: Words, tags: Tags) -> Ranking:
        """The scored phrases, given each word's part of speech."""


def pagerank(one: Ints, other: Ints, weights: Floats, n_nodes: int) -> Floats:
    """PageRank over undirected edges.

    Args:
        one: The node at one end of each edge, numbered from 0.
        other: The node at its other end.
        weights: Each edge's weight.
        n_nodes: The number of nodes, with those that have no edge.

    Returns:
        Each node's score. Scores are not normalised, so one text's do not depend on another's.

    Example:
        >>> pagerank(np.array([0, 1]), np.array([1, 2]), np.ones(2), n_nodes=4).round(2).tolist()
        [0.77, 1.46, 0.77, 0.15]
    """
    edges = coo_array((weights, (one, other)), shape=(n_nodes, n_nodes)).tocsr()
    edges = edges + edges.T
    degrees = np.maximum(edges.sum(1), np.finfo(float).tiny)
    scores: Floats = np.ones(n_nodes)
    for _ in range(_ITERATIONS):
        scores = 1 - _DAMPING + _DAMPING * (edges @ (scores / degrees))
    return scores
