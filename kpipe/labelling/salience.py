"""The default labeller: candidate terms, scored from a small encoder's attention and word vectors."""

from typing import TYPE_CHECKING

import numpy as np

from kpipe.encoding.networks import Head, write_heads
from kpipe.encoding.windows import Windows
from kpipe.errors import InputError
from kpipe.extraction.phrases import Ranking
from kpipe.extraction.scorer import Evidence, Scorer, default_scorer
from kpipe.extraction.symbols import word_classes
from kpipe.labelling.labeller import Labeller
from kpipe.languages import ENGLISH, Language
from kpipe.text.arrays import Floats
from kpipe.text.tags import Syntax
from kpipe.text.words import Words

if TYPE_CHECKING:  # a GPU's feeders import this file, and have no use for torch
    from torch import Tensor

    from kpipe.encoding.encoder import Encoder


class SalienceLabeller(Labeller):
    """A word's weight is its mean attention over `heads`. Layers above the last head never run.

    Args:
        encoder: As for `Labeller`, like `pipeline` and `language`.
        heads: Layers and heads. One that is listed twice counts twice. By default, all of the first layer.
        scorer: By default, the language's scorer for this encoder and these heads.

    Raises:
        InputError: If the encoder lacks one of the heads.
    """

    uses_heads = True
    uses_scorer = True
    reads_titles = True

    def __init__(
        self,
        encoder: "Encoder",
        heads: list[Head] | None = None,
        pipeline: str | None = None,
        language: Language = ENGLISH,
        scorer: Scorer | None = None,
    ) -> None:
        from kpipe.labelling.probe import PieceSignals, Probe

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
        self.scorer = scorer or default_scorer(language, encoder.weights_id, write_heads(heads))
        if self.scorer.encoder:
            self._probe = Probe.of(self.scorer, "context").to(encoder.hardware.device)
            self._piece_signals = PieceSignals(self.scorer, encoder.network.embeddings)

    def weigh(self, windows: Windows) -> Evidence:
        """Each word's attention, and its signals if the scorer has probes."""
        if not self.scorer.encoder:
            return Evidence.of_weights(self.mean_attention(self.encoder.attention(windows, self.heads)))
        attention, context = self.encoder.probe(windows, self.heads, self._signals, self.scorer.n_signals)
        spelling = windows.pieces.mean(self._piece_signals.table(windows.ids))
        return Evidence(self.mean_attention(attention), context, spelling)

    def phrase(self, words: Words, syntax: Syntax, evidence: Evidence) -> Ranking:
        """Every candidate, with its probability from the scorer."""
        return self.scorer.rank(words, word_classes(syntax.tags, self.language), evidence, self.vocabulary)

    def mean_attention(self, attention: Floats) -> Floats:
        """The words' weights, from a column for each of `heads`."""
        return attention @ self._shares

    def _signals(self, attention: "Tensor", vectors: "Tensor") -> "Tensor":
        from kpipe.labelling.probe import context_inputs

        signals: Tensor = self._probe(context_inputs(attention, vectors))
        return signals
