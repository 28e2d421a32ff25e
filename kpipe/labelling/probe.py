"""The part of a scorer that reads the encoder: from vectors to a few signals for each word."""

import torch
from torch import Tensor, nn

from kpipe.extraction.features import MIN_WEIGHT
from kpipe.extraction.scorer import Scorer
from kpipe.text.arrays import Floats

_TYPICAL_LOG_ID = 9


class Probe(nn.Module):
    """A network with one hidden layer. A scorer has one for `context` and one for `spelling`."""

    input_means: Tensor

    def __init__(self, n_inputs: int, hidden_width: int, n_signals: int) -> None:
        super().__init__()
        self.register_buffer("input_means", torch.zeros(n_inputs))
        self.hidden = nn.Linear(n_inputs, hidden_width)
        self.output = nn.Linear(hidden_width, n_signals)

    @classmethod
    def of(cls, scorer: Scorer, name: str) -> "Probe":
        """One of the probes of a scorer that has them."""
        own = {n.removeprefix(f"{name}."): w for n, w in scorer.weights.items() if n.startswith(f"{name}.")}
        hidden_width, n_inputs = own["hidden.weight"].shape
        with torch.device("meta"):  # draws no random weights, which would move the caller's generator
            probe = cls(n_inputs, hidden_width, scorer.n_signals)
        probe.load_state_dict({name: torch.tensor(weight) for name, weight in own.items()}, assign=True)
        return probe.requires_grad_(False)

    def forward(self, inputs: Tensor, dropout_masks: Tensor | float = 1) -> Tensor:
        """The signals for each row of `context_inputs` or `spelling_inputs`."""
        signals: Tensor = self.output(self.hidden((inputs - self.input_means) * dropout_masks).relu()).tanh()
        return signals


def context_inputs(attention: Tensor, vectors: Tensor) -> Tensor:
    """A row for each word: its vector, and the attention that it receives in each head."""
    return torch.hstack([vectors, attention.clamp(min=MIN_WEIGHT).log()])


def spelling_inputs(embeddings: Tensor) -> Tensor:
    """A row for each word piece: its vector, and its id, which is its rank by frequency."""
    vectors = embeddings.float().cpu()
    rarity = torch.arange(1, len(vectors) + 1).log() - _TYPICAL_LOG_ID
    return torch.hstack([vectors / vectors.std(), rarity[:, None]])


def piece_signals(scorer: Scorer, embeddings: Tensor) -> Floats:
    """The spelling signals of each word piece of the scorer's encoder. A word's are its pieces' mean."""
    signals: Floats = Probe.of(scorer, "spelling")(spelling_inputs(embeddings)).numpy()
    return signals
