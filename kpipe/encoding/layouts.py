"""How a batch of packed windows is shown to attention, the one step that must keep them apart."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from kpipe.text.arrays import Ints, ranges

_ALIGNMENT = 8  # pieces: the fused attention kernels copy a mask of any other width


class Layout(Protocol):
    """Turns a row for each piece into blocks of shape (windows, length, …), and back.

    Attributes:
        positions: Each piece's place in its window.
        is_real: Which places of the one block hold a piece; None if no block is padded.
    """

    positions: Tensor
    is_real: Tensor | None

    def blocks(self, packed: Tensor) -> Sequence[Tensor]:
        """The rows, as blocks of windows."""

    def packed(self, blocks: Iterable[Tensor]) -> Tensor:
        """The inverse of `blocks`."""


class GroupedLayout:
    """A block for each run of equal-length windows. It wastes no arithmetic, which suits a CPU."""

    is_real: Tensor | None = None

    def __init__(self, lengths: Ints) -> None:
        self._shapes = [(len(list(run)), length) for length, run in groupby(lengths.tolist())]
        self.positions = torch.from_numpy(_positions(lengths))

    def blocks(self, packed: Tensor) -> Sequence[Tensor]:
        parts = packed.split([count * length for count, length in self._shapes])
        return [part.unflatten(0, shape) for part, shape in zip(parts, self._shapes, strict=True)]

    def packed(self, blocks: Iterable[Tensor]) -> Tensor:
        return torch.cat([block.flatten(0, 1) for block in blocks])


class PaddedLayout:
    """One block, padded to the longest window. It takes one call, which suits a GPU."""

    is_real: Tensor | None

    def __init__(self, lengths: Ints, device: torch.device, max_length: int) -> None:
        longest = int(lengths.max())
        width = min(longest + -longest % _ALIGNMENT, max_length)
        self.positions = torch.from_numpy(_positions(lengths)).to(device)
        counts = torch.from_numpy(lengths).to(device)[:, None]
        places = torch.arange(width, device=device)
        self.is_real = places < counts
        # Padding repeats its window's last piece, so that it is finite wherever the window is.
        self._pieces = counts.cumsum(0) - counts + torch.minimum(places, counts - 1)
        self._places = self.is_real.flatten().nonzero()[:, 0]

    def blocks(self, packed: Tensor) -> Sequence[Tensor]:
        return [packed.index_select(0, self._pieces.flatten()).unflatten(0, self._pieces.shape)]

    def packed(self, blocks: Iterable[Tensor]) -> Tensor:
        (block,) = blocks
        return block.flatten(0, 1).index_select(0, self._places)


def sum_over_queries(attention: Tensor, layout: Layout) -> Tensor:
    """From a block's (window, head, query, key), what each key receives: (window, key, head)."""
    if layout.is_real is not None:
        attention = attention * layout.is_real[:, None, :, None]
    return attention.sum(2).mT


def _positions(lengths: Ints) -> Ints:
    return ranges(np.zeros_like(lengths), lengths)
