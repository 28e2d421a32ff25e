"""The part of a scorer that reads the encoder: from vectors to a few signals for each word."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from kpipe.extraction.features import MIN_WEIGHT
from kpipe.extraction.scorer import Scorer
from kpipe.text.arrays import Floats, Ints

_TYPICAL_LOG_ID = 9
_BATCH_PIECES = 4096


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
    return _inputs_of_pieces(embeddings, torch.arange(len(embeddings)), _spread(embeddings))


def piece_signals(scorer: Scorer, embeddings: Tensor) -> Floats:
    """The spelling signals of each word piece of the scorer's encoder. A word's are its pieces' mean."""
    return PieceSignals(scorer, embeddings).table(np.arange(len(embeddings)))


class PieceSignals:
    """`piece_signals`, each worked out when its piece is first met. Threads may share it."""

    def __init__(self, scorer: Scorer, embeddings: Tensor) -> None:
        self._probe = Probe.of(scorer, "spelling")
        self._embeddings, self._spread = embeddings, _spread(embeddings)
        self._table = np.zeros((len(embeddings), scorer.n_signals), np.float32)
        self._is_known = np.zeros(len(embeddings), np.bool_)

    def table(self, ids: Ints) -> Floats:
        """A row for each piece of the vocabulary. At least those of these pieces are filled in."""
        new = np.unique(ids[~self._is_known[ids]])
        for start in range(0, len(new), _BATCH_PIECES):
            batch = new[start : start + _BATCH_PIECES]
            inputs = _inputs_of_pieces(self._embeddings, torch.from_numpy(batch), self._spread)
            self._table[batch] = self._probe(inputs).numpy()
            self._is_known[batch] = True
        return self._table


def _inputs_of_pieces(embeddings: Tensor, ids: Tensor, spread: float) -> Tensor:
    rarity = (ids + 1).log() - _TYPICAL_LOG_ID
    return torch.hstack([embeddings[ids].float().cpu() / spread, rarity[:, None]])


def _spread(embeddings: Tensor) -> float:
    """The standard deviation of all their values. `Tensor.std` takes ten times as long."""
    blocks = (block.float().flatten() for block in embeddings.split(_BATCH_PIECES // 8))
    sums = torch.stack([torch.stack([block.sum(), block.square().sum()]) for block in blocks])
    mean, mean_square = (sums.cpu().double().sum(0) / embeddings.numel()).tolist()
    return math.sqrt(mean_square - mean**2)
