"""Choosing the attention heads that rank a dataset's keyphrases best."""

from itertools import product

import numpy as np

from kpipe.encoding.networks import Head
from kpipe.extraction.candidates import noun_phrases
from kpipe.extraction.formula import formula_scores
from kpipe.extraction.phrases import Phrases, Ranking, phrase_keys
from kpipe.extraction.symbols import word_classes
from kpipe.labelling.labeller import Labeller
from kpipe.metrics.datasets import Dataset
from kpipe.text.arrays import Floats
from kpipe.text.tags import analyse
from kpipe.text.words import Words

N_HEADS = 4


def choose_heads(labeller: Labeller, dataset: Dataset, n_layers: int | None = None) -> list[Head]:
    """Add, one at a time, the head that most raises the mean average precision of `formula_scores`.

    Only the first `n_layers` are searched: the layers above the last chosen head cost nothing.
    """
    network = labeller.encoder.network
    heads = list(product(range(network.n_layers)[:n_layers], range(network.n_heads)))
    words = Words.split(dataset.texts, labeller.language)
    attention = labeller.encoder.attention(labeller.encoder.read(words), heads)
    classes = word_classes(analyse(words, labeller.pipeline).tags, words.language)
    phrases = Phrases(words, noun_phrases(words, classes))
    text_ids = phrases.text_ids
    gold = [set(phrase_keys(keyphrases, words.language)) for keyphrases in dataset.keyphrases]
    is_gold = np.array([stem in gold[text] for text, stem in zip(text_ids, phrases.stems, strict=True)])
    text_starts = np.searchsorted(text_ids, text_ids)

    def quality(weights: Floats) -> float:
        hits = is_gold[Ranking(phrases, formula_scores(phrases, weights)).best_first()]
        so_far = np.cumsum(hits) - (np.cumsum(hits) - hits)[text_starts]
        return float((hits * so_far / (np.arange(len(hits)) - text_starts + 1)).sum())

    chosen: list[int] = []
    for _ in range(N_HEADS):
        total = attention[:, chosen].sum(1)
        chosen.append(int(np.argmax([quality(total + column) for column in attention.T])))
    return sorted(heads[i] for i in chosen)
