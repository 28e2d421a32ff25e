"""Sharma and Li's measure (their Figures 6 and 9): the BERT cosine of a text to its keyphrases."""

import numpy as np

from kpipe.encoding.encoder import Encoder
from kpipe.metrics.records import Metric, bootstrap
from kpipe.text.arrays import Floats
from kpipe.text.words import Words


def embed(encoder: Encoder, texts: list[str]) -> Floats:
    """The direction of each text's mean word vector; zero for a text with no word."""
    sums = np.stack([encoder.vectors(encoder.read(Words.split([text]))).sum(0) for text in texts])
    unit: Floats = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
    return unit


def similarity(dataset: str, encoder: Encoder, text_vectors: Floats, phrases: list[list[str]]) -> Metric:
    """The metric `bert_cosine`: the mean cosine of each text to its phrases, read as one list.

    Args:
        dataset: The name to record it under.
        encoder: The encoder that gave `text_vectors`.
        text_vectors: What `embed` gave for the texts.
        phrases: Each text's phrases.
    """
    cosines = (text_vectors * embed(encoder, [", ".join(listed) for listed in phrases])).sum(1)
    return Metric.within(dataset, "bert_cosine", cosines.mean(), bootstrap(cosines) / len(cosines))
