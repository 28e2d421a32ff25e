"""What an encoder's network does with packed windows: end to end in one row, with no padding."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from kpipe.errors import InputError

if TYPE_CHECKING:
    from torch import Tensor

    from kpipe.encoding.layouts import Layout

Head = tuple[int, int]  # layer, head


class Network(Protocol):
    """A pretrained network. `ids` has the pieces of a batch, and `layout` says where its windows end."""

    n_layers: int
    n_heads: int
    max_pieces: int

    @property
    def embeddings(self) -> "Tensor":
        """Each word piece's vector, out of context."""

    def states(self, ids: "Tensor", layout: "Layout") -> "Tensor":
        """Each piece's vector after the last layer."""

    def attention(self, ids: "Tensor", layout: "Layout", heads: Sequence[Head]) -> "tuple[Tensor, Tensor]":
        """The attention that each piece receives in each of the heads, which are in order.

        Also each piece's vector as it enters the last head's layer.
        """


def write_heads(heads: Iterable[Head]) -> str:
    """Heads as users give them: `3.9,4.0`."""
    return ",".join(sorted(f"{layer}.{head}" for layer, head in heads))


def read_heads(written: str) -> list[Head]:
    """The heads in `3.9,4.0`."""
    return [(int(layer), int(head)) for layer, head in re.findall(r"(\d+)\.(\d+)", written)]


def refuse_missing(folder: Path, missing: Sequence[str]) -> None:
    """Raise an InputError if any weights are `missing` from the encoder in the folder."""
    if missing:
        raise InputError(
            f"The encoder in {folder} lacks {len(missing)} of its weights, such as {min(missing)}."
        )
