"""`PackedBert` for x86 CPUs, with its weights laid out once for oneDNN's kernels."""

import threading
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from kpipe.encoding.hardware import Hardware
from kpipe.encoding.int8 import Int8Linear
from kpipe.encoding.layouts import GroupedLayout, Layout
from kpipe.encoding.packed_bert import Linear, PackedBert

_BLOCK_PIECES = 512  # oneDNN keeps a kernel for each number of rows, so they are made few
_SAMPLE_PIECES = 64
_rounding = threading.Lock()


class Float32Bert(PackedBert):
    """A tenth faster than with torch's default kernels, on an AMD CPU."""

    _block_pieces = _BLOCK_PIECES

    def _new_linear(self, weight: Tensor, bias: Tensor, first_inputs: Tensor) -> Linear:
        packed = torch.ops.mkldnn._reorder_linear_weight(weight)
        return lambda inputs: torch.ops.mkldnn._linear_pointwise(inputs, packed, bias, "none", [], "")

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_linears": {}}  # oneDNN's layout cannot be pickled


class Int8Bert(PackedBert):
    """Each layer is rounded on a fixed sample before its first use, so that no user's text decides how."""

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        super().__init__(folder, hardware)
        length = min(_SAMPLE_PIECES, self.max_pieces)
        self._sample_layout = GroupedLayout(np.array([length]))
        sample = torch.linspace(0, len(self.embeddings) // 10, length).long()
        self._sample = self._embed(
            sample, self._sample_layout
        )  # as it enters the first layer not yet rounded
        self._rounded: set[str] = set()

    def _layer(self, hidden: Tensor, layout: Layout, name: str) -> Tensor:
        with _rounding:
            if name not in self._rounded:
                self._sample = super()._layer(self._sample, self._sample_layout, name)
                self._rounded.add(name)
        return super()._layer(hidden, layout, name)

    def _new_linear(self, weight: Tensor, bias: Tensor, first_inputs: Tensor) -> Linear:
        return Int8Linear(weight, bias, first_inputs)
