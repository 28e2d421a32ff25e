"""The default labeller: noun phrases, ranked by the attention that their words receive."""

import numpy as np

from kpipe.encoding.encoder import Encoder, Windows
from kpipe.encoding.networks import Head
from kpipe.errors import InputError
from kpipe.extraction.candidates import noun_phrases
from kpipe.extraction.phrases import Phrases, Ranking
from kpipe.labelling.labeller import Labeller
from kpipe.languages import ENGLISH, Language
from kpipe.text.arrays import Floats
from kpipe.text.tags import Syntax
from kpipe.text.words import Words


class SalienceLabeller(Labeller):
    """A word's weight is its mean attention over `heads`. Layers above the last head never run.

    A head that is listed twice counts twice. With none given, all heads of the first layer serve.
    """

    uses_heads = True

    def __init__(
        self,
        encoder: Encoder,
        heads: list[Head] | None = None,
        pipeline: str | None = None,
        language: Language = ENGLISH,
    ) -> None:
        n_layers, n_heads = encoder.network.n_layers, encoder.network.n_heads
        heads = heads or [(0, head) for head in range(n_heads)]
        for layer, head in heads:
            if layer >= n_layers or head >= n_heads:
                raise InputError(
                    f"The encoder has no head {layer}.{head}: it has {n_layers} layers of {n_heads} heads."
                )
        super().__init__(encoder, pipeline, language)
        self.heads = sorted(set(heads))
        self._shares = np.array([heads.count(head) / len(heads) for head in self.heads], np.float32)

    def weigh(self, windows: Windows) -> Floats:
        return self.encoder.attention(windows, self.heads) @ self._shares

    def phrase(self, words: Words, syntax: Syntax, weights: Floats) -> Ranking:
        phrases = Phrases(words, noun_phrases(words, syntax.tags))
        return Ranking(phrases, phrases.salience(weights))
