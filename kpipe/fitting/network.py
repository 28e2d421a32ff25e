"""The scorer's network in torch, for fitting. `Scorer` runs the same weights in numpy."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from kpipe.extraction.features import N_PLACES
from kpipe.extraction.memory import N_FEATURES
from kpipe.extraction.scorer import Scorer
from kpipe.fitting.batches import Batch
from kpipe.labelling.probe import Probe, spelling_inputs

_MIN_SCALE = 0.3  # so that a rare feature is not blown up
_N_MASKS = 64
# What fits on a thousand abstracts, theses or questions agree on, for each of `memory_features`.
_MEMORY_WEIGHTS = (0.5, 0.6, 0.3, -0.1, 0.7, -0.15, 0, 0.8, -0.1, 0.1, *[0] * 8)
_INPUT_DROPOUT = 0.2
# The share of texts shown with no context signals, so that a tagger's poorer ones do little harm.
_CONTEXT_DROPOUT = 0.3


@dataclass(frozen=True, kw_only=True)
class Sizes:
    """The widths of the layers. With no signals, there is no probe, and the scorer suits any encoder."""

    n_signals: int = 8
    probe_width: int = 64
    hidden_width: int = 64
    middle_width: int = 32


class ScorerNetwork(nn.Module):
    """Two hidden layers over a phrase's features, the signals in and around it, and those of its text.

    Args:
        sample: Typical documents, by which the inputs are centred and scaled.
        embeddings: The encoder's vector for each word piece.
        sizes: The widths of the layers.
    """

    feature_means: Tensor
    feature_scales: Tensor

    def __init__(self, sample: Batch, embeddings: Tensor, sizes: Sizes) -> None:
        super().__init__()
        self.has_probes = sizes.n_signals > 0
        self.register_buffer("feature_means", sample.table.mean(0))
        self.register_buffer("feature_scales", sample.table.std(0).clamp(min=_MIN_SCALE))
        self.from_features = nn.Linear(sample.table.shape[1], sizes.hidden_width)
        self.middle = nn.Linear(sizes.hidden_width, sizes.middle_width)
        self.output = nn.Linear(sizes.middle_width, 1)
        self.output.bias.data -= 3  # about one candidate in twenty is gold
        if self.has_probes:
            self._spelling_inputs = spelling_inputs(embeddings)
            self.context = _new_probe(sample.context_inputs, sizes)
            self.spelling = _new_probe(self._spelling_inputs, sizes)
            self.from_signals = nn.Linear(2 * N_PLACES * sizes.n_signals, sizes.hidden_width, bias=False)
            self.from_text = nn.Linear(sizes.n_signals, sizes.hidden_width, bias=False)
        self.has_memory = sample.remembered.shape[1] > 0
        if self.has_memory:
            self.from_memory = nn.Linear(N_FEATURES, sizes.hidden_width, bias=False)
            self.head = nn.Linear(N_FEATURES, 1, bias=False)

    def start_from(self, scorer: Scorer) -> None:
        """Take a scorer's weights. What it lacks starts with no effect, but for the memory's `head`."""
        for name, weight in self.named_parameters():
            if name.startswith(("from_signals", "from_text", "from_memory", "head")):
                nn.init.zeros_(weight)
        self.load_state_dict(
            {name: torch.tensor(weight) for name, weight in scorer.weights.items()}, strict=False
        )
        if self.has_memory:
            self.head.weight.data[0] = torch.tensor(_MEMORY_WEIGHTS)

    def forward(self, batch: Batch) -> Tensor:
        """The logit that each phrase is a keyphrase."""
        hidden = self.from_features((batch.table - self.feature_means) / self.feature_scales)
        if self.has_probes:
            context = self._signals(self.context, batch.context_inputs)
            spelling = batch.words.mean(self._signals(self.spelling, self._spelling_inputs[batch.piece_ids]))
            if self.training:
                has_context = torch.rand(len(batch.texts.offsets), 1) > _CONTEXT_DROPOUT
                context = context * has_context[batch.text_of_word]
            signals = torch.hstack([context, spelling.where(batch.teaches_spelling, spelling.detach())])
            hidden = hidden + self.from_signals(torch.hstack([place.mean(signals) for place in batch.places]))
            hidden = hidden + self.from_text(batch.texts.mean(spelling))[batch.text_of_phrase]
        if self.has_memory:
            hidden = hidden + self.from_memory(batch.remembered)
        logits: Tensor = self.output(self.middle(hidden.relu()).relu())
        if self.has_memory:
            logits = logits + self.head(batch.remembered)
        return logits[:, 0]

    def _signals(self, probe: Probe, inputs: Tensor) -> Tensor:
        """Rows share a few dropout masks, which costs far fewer random numbers than one for each."""
        masks = functional.dropout(torch.ones(_N_MASKS, inputs.shape[1]), _INPUT_DROPOUT, self.training)
        signals: Tensor = probe(inputs, masks[torch.randint(_N_MASKS, (len(inputs),))])
        return signals


def _new_probe(typical_inputs: Tensor, sizes: Sizes) -> Probe:
    probe = Probe(typical_inputs.shape[1], sizes.probe_width, sizes.n_signals)
    probe.input_means.copy_(typical_inputs.mean(0))
    return probe
