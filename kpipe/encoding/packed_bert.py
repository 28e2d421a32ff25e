"""BERT and RoBERTa over packed windows, doing no work that is not asked for."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from kpipe.encoding.hardware import Hardware
from kpipe.encoding.int8 import Int8Linear
from kpipe.encoding.layouts import GroupedLayout, Layout, sum_over_queries
from kpipe.encoding.networks import Head, refuse_missing

_SAMPLE_PIECES = 64


class PackedBert:
    """A `Network` that reads the weights in a folder itself, with no transformers."""

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        config = json.loads((folder / "config.json").read_text("utf-8"))
        self.n_layers = config["num_hidden_layers"]
        self.n_heads = config["num_attention_heads"]
        self._first_position = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        self.max_pieces = config["max_position_embeddings"] - self._first_position
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self._weights: dict[str, Tensor] = {}
        for path in folder.glob("model*.safetensors"):
            with safe_open(path, "pt") as file:
                for stored in file.keys():  # noqa: SIM118 (not a dict)
                    name = stored.removeprefix("bert.").removeprefix("roberta.")
                    if name.startswith(("embeddings.", "encoder.")):
                        name = name.replace(".gamma", ".weight").replace(".beta", ".bias")
                        self._weights[name] = file.get_tensor(stored).to(hardware.device, hardware.dtype)
        refuse_missing(folder, [name for name in _weight_names(self.n_layers) if name not in self._weights])
        self._head_width = self.embeddings.shape[1] // self.n_heads

    @property
    def embeddings(self) -> Tensor:
        return self._weights["embeddings.word_embeddings.weight"]

    def states(self, ids: Tensor, layout: Layout) -> Tensor:
        hidden = self._embed(ids, layout)
        for layer in range(self.n_layers):
            hidden = self._layer(hidden, layout, f"encoder.layer.{layer}")
        return hidden

    def attention(self, ids: Tensor, layout: Layout, heads: Sequence[Head]) -> tuple[Tensor, Tensor]:
        hidden, received, last = self._embed(ids, layout), [], heads[-1][0]
        for layer in range(last + 1):
            if used := [head for at, head in heads if at == layer]:
                received.append(self._received(hidden, layout, f"encoder.layer.{layer}", used))
            if layer < last:
                hidden = self._layer(hidden, layout, f"encoder.layer.{layer}")
        return torch.cat(received, 1), hidden

    def _embed(self, ids: Tensor, layout: Layout) -> Tensor:
        positions = layout.positions + self._first_position
        hidden = functional.embedding(ids, self.embeddings)
        hidden += functional.embedding(positions, self._weights["embeddings.position_embeddings.weight"])
        hidden += self._weights["embeddings.token_type_embeddings.weight"][0]
        return self._normalise(hidden, "embeddings")

    def _layer(self, hidden: Tensor, layout: Layout, name: str) -> Tensor:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        projections = (self._heads(projected, layout) for projected in self._linears(hidden, *parts))
        mask = _real_keys(layout)
        mixed = layout.packed(
            functional.scaled_dot_product_attention(query, key, value, mask).transpose(1, 2).flatten(2)
            for query, key, value in zip(*projections, strict=True)
        )
        hidden = self._add(hidden, mixed, f"{name}.attention.output")
        widened = torch.ops.aten.gelu_(self._linear(hidden, f"{name}.intermediate.dense"))
        return self._add(hidden, widened, f"{name}.output")

    def _received(self, hidden: Tensor, layout: Layout, name: str, heads: list[int]) -> Tensor:
        """Attention summed over the queries, from the projections of these heads alone."""

        def project(part: str) -> Iterator[Tensor]:
            weight, bias = (
                self._weights[f"{name}.attention.self.{part}.{kind}"].unflatten(0, (self.n_heads, -1))[heads]
                for kind in ("weight", "bias")
            )
            projected = functional.linear(hidden, weight.flatten(0, 1), bias.flatten())
            return self._heads(projected.float(), layout)

        sums, mask = [], _real_keys(layout)
        for query, key in zip(project("query"), project("key"), strict=True):
            logits = query * self._head_width**-0.5 @ key.mT
            if mask is not None:
                logits.masked_fill_(~mask, -torch.inf)
            sums.append(sum_over_queries(logits.softmax(-1), layout))
        return layout.packed(sums)

    def _heads(self, projected: Tensor, layout: Layout) -> Iterator[Tensor]:
        split = projected.unflatten(1, (-1, self._head_width))
        return (block.transpose(1, 2) for block in layout.blocks(split))

    def _add(self, residual: Tensor, inputs: Tensor, name: str) -> Tensor:
        return self._normalise(self._linear(inputs, f"{name}.dense").add_(residual), name)

    def _linear(self, inputs: Tensor, name: str) -> Tensor:
        return self._linears(inputs, name)[0]

    def _linears(self, inputs: Tensor, *names: str) -> Sequence[Tensor]:
        weights = self._weights
        return [
            functional.linear(inputs, weights[f"{name}.weight"], weights[f"{name}.bias"]) for name in names
        ]

    def _normalise(self, hidden: Tensor, name: str) -> Tensor:
        weight, bias = (self._weights[f"{name}.LayerNorm.{kind}"] for kind in ("weight", "bias"))
        return functional.layer_norm(hidden, weight.shape, weight, bias, self._epsilon)


class Int8Bert(PackedBert):
    """Its layers are rounded at once, on a fixed sample, so that no user's text decides how."""

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        super().__init__(folder, hardware)
        self._rounded: dict[tuple[str, ...], Int8Linear] = {}
        length = min(_SAMPLE_PIECES, self.max_pieces)
        sample = torch.linspace(0, len(self.embeddings) // 10, length).long()
        self.states(sample, GroupedLayout(np.array([length])))

    def _linears(self, inputs: Tensor, *names: str) -> Sequence[Tensor]:
        if names not in self._rounded:
            weight, bias = (
                torch.cat([self._weights[f"{name}.{kind}"] for name in names]) for kind in ("weight", "bias")
            )
            self._rounded[names] = Int8Linear(weight, bias, inputs)
        return self._rounded[names](inputs).tensor_split(len(names), 1)


def _real_keys(layout: Layout) -> Tensor | None:
    """The mask for attention of shape (window, head, query, key), if any is needed."""
    return None if layout.is_real is None else layout.is_real[:, None, None, :]


def _weight_names(n_layers: int) -> list[str]:
    of_a_layer = [
        *(f"attention.self.{part}" for part in ("query", "key", "value")),
        *(f"{block}.{part}" for block in ("attention.output", "output") for part in ("dense", "LayerNorm")),
        "intermediate.dense",
    ]
    parts = [f"encoder.layer.{layer}.{part}" for layer in range(n_layers) for part in of_a_layer]
    return [
        *(f"embeddings.{table}_embeddings.weight" for table in ("word", "position", "token_type")),
        *(f"{part}.{kind}" for part in ("embeddings.LayerNorm", *parts) for kind in ("weight", "bias")),
    ]
