"""What the baselines share: tagged words, and PageRank over a graph for each text."""

from abc import abstractmethod

import numpy as np
from scipy.sparse import coo_array

from kpipe import settings
from kpipe.extraction.extractor import Extractor
from kpipe.extraction.phrases import Ranking
from kpipe.text.arrays import Floats, Ints
from kpipe.text.tags import Tags, analyse
from kpipe.text.words import Words

_DAMPING = 0.85
_ITERATIONS = 50


class TaggedBaseline(Extractor):
    def __init__(self) -> None:
        self._pipeline = settings.spacy_pipeline()

    def rank(self, texts: list[str]) -> Ranking:
        words = Words.split(texts, self.language)
        return self.rank_tagged(words, analyse(words, self._pipeline).tags)

    @staticmethod
    @abstractmethod
    def rank_tagged(words: Words, tags: Tags) -> Ranking:
        """The scored phrases, given each word's part of speech."""


def pagerank(one: Ints, other: Ints, weights: Floats, n_nodes: int) -> Floats:
    """Over undirected edges. Scores are not normalised, so one text's do not depend on another's."""
    edges = coo_array((weights, (one, other)), shape=(n_nodes, n_nodes)).tocsr()
    edges = edges + edges.T
    degrees = np.maximum(edges.sum(1), np.finfo(float).tiny)
    scores: Floats = np.ones(n_nodes)
    for _ in range(_ITERATIONS):
        scores = 1 - _DAMPING + _DAMPING * (edges @ (scores / degrees))
    return scores
