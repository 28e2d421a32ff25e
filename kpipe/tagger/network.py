"""The tagger's network in torch, for training. `model.py` runs the same weights in numpy."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from kpipe.encoding.vectors import principal_components
from kpipe.tagger.features import N_ENDINGS, N_SHAPES


@dataclass(frozen=True, kw_only=True)
class Sizes:
    """The widths of the layers, of which `hidden_width` is that of one direction."""

    piece_width: int = 256
    word_width: int = 128
    hidden_width: int = 48  # 80 is no more accurate on the dev sets, and 32 is less so
    dropout: float = 0.08


class TaggerNetwork(nn.Module):
    """Sharma and Li's BiLSTM, with more outputs for each word: see `kpipe.tagger.outputs`."""

    pieces: Tensor

    def __init__(self, piece_vectors: Tensor, sizes: Sizes, n_outputs: int) -> None:
        super().__init__()
        self.register_buffer("pieces", principal_components(piece_vectors, sizes.piece_width))
        self.word = nn.Linear(2 * self.pieces.shape[1], sizes.word_width)
        self.shape = nn.Embedding(N_SHAPES, sizes.word_width)
        self.ending = nn.Embedding(N_ENDINGS, sizes.word_width)
        nn.init.zeros_(self.shape.weight)
        nn.init.zeros_(self.ending.weight)
        self.dropout = sizes.dropout
        self.lstm = nn.LSTM(sizes.word_width, sizes.hidden_width, batch_first=True, bidirectional=True)
        self.output = nn.Linear(2 * sizes.hidden_width, n_outputs)

    def forward(self, piece_ids: Tensor, bounds: Tensor, shapes: Tensor, endings: Tensor) -> Tensor:
        """`shapes` and `endings` are (windows, words); each word's pieces are a ragged row."""
        means = functional.embedding_bag(piece_ids, self.pieces, bounds, include_last_offset=True)
        lasts = functional.embedding(piece_ids[bounds[1:] - 1], self.pieces)
        words = self.word(torch.cat([means, lasts], 1)).unflatten(0, shapes.shape)
        words = words + self.shape(shapes) + self.ending(endings)
        states, _ = self.lstm(self._drop(words))
        outputs: Tensor = self.output(self._drop(states))
        return outputs

    def _drop(self, values: Tensor) -> Tensor:
        """The same units for a whole window, which costs far fewer random numbers."""
        return values * functional.dropout(torch.ones_like(values[:, :1]), self.dropout, self.training)
