"""What an encoder's network does with packed windows: end to end in one row, with no padding."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

from torch import Tensor

from kpipe.errors import InputError

Head = tuple[int, int]  # layer, head
Groups = Sequence[tuple[int, int]]  # runs of equal-length windows: how many, how long


class Network(Protocol):
    n_layers: int
    n_heads: int
    max_pieces: int

    @property
    def embeddings(self) -> Tensor:
        """Each word piece's vector, out of context."""

    def states(self, ids: Tensor, groups: Groups) -> Tensor:
        """Each piece's vector after the last layer."""

    def attention(self, ids: Tensor, groups: Groups, heads: Sequence[Head]) -> tuple[Tensor, Tensor]:
        """The attention that each piece receives in each of the heads, which are in order.

        Also each piece's vector as it enters the last head's layer.
        """


def write_heads(heads: Iterable[Head]) -> str:
    """Heads as users give them: `3.9,4.0`."""
    return ",".join(sorted(f"{layer}.{head}" for layer, head in heads))


def read_heads(written: str) -> list[Head]:
    """The heads in `3.9,4.0`."""
    return [(int(layer), int(head)) for layer, head in re.findall(r"(\d+)\.(\d+)", written)]


def by_group(packed: Tensor, groups: Groups) -> Iterator[Tensor]:
    """Views of shape (windows, length, …)."""
    parts = packed.split([count * length for count, length in groups])
    return (part.unflatten(0, group) for part, group in zip(parts, groups, strict=True))


def refuse_missing(folder: Path, missing: Sequence[str]) -> None:
    """Raise an InputError if any weights are `missing` from the encoder in the folder."""
    if missing:
        raise InputError(
            f"The encoder in {folder} lacks {len(missing)} of its weights, such as {min(missing)}."
        )
