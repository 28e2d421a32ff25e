"""The labeller of Sharma and Li, "Self-supervised Contextual Keyword and Keyphrase Retrieval with
Self-Labelling" (2019): keywords are the words closest to their sentence's mean vector.
"""

import numpy as np

from kpipe.encoding.windows import Windows
from kpipe.extraction.phrases import Phrases, Ranking
from kpipe.extraction.scorer import Evidence
from kpipe.extraction.spans import join_runs
from kpipe.labelling.labeller import Labeller
from kpipe.text.tags import Syntax, is_noun_or_adjective
from kpipe.text.words import Words

KEPT_SHARE = 0.85  # of the nouns and adjectives; the paper gives none, and its released data has this
_NOT_NAMES = ("", "DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL")


class CosineLabeller(Labeller):
    """A word's weight is Equation 1, and a phrase's score the mean weight of its words."""

    uses_entities = True

    def weigh(self, windows: Windows) -> Evidence:
        """Each word's cosine to the mean vector of its window."""
        return Evidence.of_weights(self.encoder.cosines(windows))

    def phrase(self, words: Words, syntax: Syntax, evidence: Evidence) -> Ranking:
        """The runs of keywords: names, and each sentence's closest nouns and adjectives."""
        content, weights = words.is_content, evidence.weights
        keywords = content & ~np.isin(syntax.entities, _NOT_NAMES)

        eligible = np.flatnonzero(content & is_noun_or_adjective(syntax.tags))
        sentences = np.cumsum(words.opens_sentence)[eligible]
        closest_first = eligible[np.lexsort((-weights[eligible], sentences))]
        ranks = np.arange(len(eligible)) - np.searchsorted(sentences, sentences)
        keywords[closest_first[ranks < KEPT_SHARE * np.bincount(sentences)[sentences]]] = True

        phrases = Phrases(words, join_runs(words, keywords))
        return Ranking(phrases, phrases.mean(weights))
