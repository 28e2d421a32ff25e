"""BERT and RoBERTa over packed windows, doing no work that is not asked for."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from kpipe.encoding.hardware import Hardware
from kpipe.encoding.layouts import Layout, sum_over_queries
from kpipe.encoding.networks import Head, refuse_missing

Linear = Callable[[Tensor], Tensor]


class PackedBert:
    """A `Network` that reads the weights in a folder itself, with no transformers.

    The files are mapped into memory, and a weight is read and converted when it is first used. So the layers
    above the last head cost nothing, and nor, on a CPU, do the word pieces that no text has.
    """

    _block_pieces: int | None = None

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        config = json.loads((folder / "config.json").read_text("utf-8"))
        self.n_layers = config["num_hidden_layers"]
        self.n_heads = config["num_attention_heads"]
        self._first_position = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        self.max_pieces = config["max_position_embeddings"] - self._first_position
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self._dtype = hardware.dtype
        self._device = torch.empty(0, device=hardware.device).device  # "cuda" alone depends on the thread
        self._stored: dict[str, Tensor] = {}
        self._converted: dict[str, Tensor] = {}
        self._linears: dict[tuple[str, ...], Linear] = {}
        for path in folder.glob("model*.safetensors"):
            with safe_open(path, "pt") as file:
                for stored in file.keys():  # noqa: SIM118 (not a dict)
                    name = stored.removeprefix("bert.").removeprefix("roberta.")
                    if name.startswith(("embeddings.", "encoder.")):
                        name = name.replace(".gamma", ".weight").replace(".beta", ".bias")
                        self._stored[name] = file.get_tensor(stored)
        refuse_missing(folder, [name for name in _weight_names(self.n_layers) if name not in self._stored])
        of_pieces = self._stored.pop("embeddings.word_embeddings.weight")
        self._embeddings = of_pieces.float() if hardware.is_cpu else self._convert(of_pieces)
        self._head_width = self.embeddings.shape[1] // self.n_heads

    @property
    def embeddings(self) -> Tensor:
        return self._embeddings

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
        hidden = functional.embedding(ids, self.embeddings).to(self._dtype)
        hidden += functional.embedding(positions, self._weight("embeddings.position_embeddings.weight"))
        hidden += self._weight("embeddings.token_type_embeddings.weight")[0]
        return self._normalise(hidden, "embeddings")

    def _layer(self, hidden: Tensor, layout: Layout, name: str) -> Tensor:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        mask = _real_keys(layout)
        projected = self._in_blocks(lambda rows: self._linear(rows, *parts), hidden)
        mixed = layout.packed(
            functional.scaled_dot_product_attention(query, key, value, mask).transpose(1, 2).flatten(2)
            for query, key, value in self._heads(projected, layout, len(parts))
        )
        return self._in_blocks(partial(self._after_attention, name), hidden, mixed)

    def _in_blocks(self, compute: Callable[..., Tensor], *inputs: Tensor) -> Tensor:
        """`compute(*inputs)`, which treats each row alone, on `_block_pieces` rows at a time."""
        if self._block_pieces is None:
            return compute(*inputs)
        return torch.cat(list(map(compute, *(rows.split(self._block_pieces) for rows in inputs))))

    def _after_attention(self, name: str, hidden: Tensor, mixed: Tensor) -> Tensor:
        hidden = self._add(hidden, mixed, f"{name}.attention.output")
        widened: Tensor = torch.ops.aten.gelu_(self._linear(hidden, f"{name}.intermediate.dense"))
        return self._add(hidden, widened, f"{name}.output")

    def _received(self, hidden: Tensor, layout: Layout, name: str, heads: list[int]) -> Tensor:
        """Attention summed over the queries, from the projections of these heads alone."""

        def of_heads(part: str, kind: str) -> Tensor:
            whole = self._weight(f"{name}.attention.self.{part}.{kind}")
            return whole.view(self.n_heads, -1, *whole.shape[1:])[heads].flatten(0, 1)

        weight, bias = (
            torch.cat([of_heads("query", kind), of_heads("key", kind)]) for kind in ("weight", "bias")
        )
        sums, mask = [], _real_keys(layout)
        for query, key in self._heads(functional.linear(hidden, weight, bias).float(), layout, 2):
            logits = query * self._head_width**-0.5 @ key.mT
            if mask is not None:
                logits.masked_fill_(~mask, -torch.inf)
            sums.append(sum_over_queries(logits.softmax(-1), layout))
        return layout.packed(sums)

    def _heads(self, projected: Tensor, layout: Layout, n_parts: int) -> Iterator[Sequence[Tensor]]:
        """For each block, its queries, keys and any values, each of shape (window, head, piece, width)."""
        split = projected.unflatten(1, (n_parts, -1, self._head_width))
        return (block.permute(2, 0, 3, 1, 4).unbind() for block in layout.blocks(split))

    def _add(self, residual: Tensor, inputs: Tensor, name: str) -> Tensor:
        return self._normalise(self._linear(inputs, f"{name}.dense").add_(residual), name)

    def _linear(self, inputs: Tensor, *names: str) -> Tensor:
        """The outputs of these linear layers side by side, from one product."""
        if names not in self._linears:
            weights, biases = (
                [self._stored[f"{name}.{kind}"] for name in names] for kind in ("weight", "bias")
            )
            weight = torch.cat(weights) if len(names) > 1 else weights[0]
            self._linears[names] = self._new_linear(
                self._convert(weight), self._convert(torch.cat(biases)), inputs
            )
        return self._linears[names](inputs)

    def _new_linear(self, weight: Tensor, bias: Tensor, first_inputs: Tensor) -> Linear:
        return partial(functional.linear, weight=weight, bias=bias)

    def _normalise(self, hidden: Tensor, name: str) -> Tensor:
        weight, bias = (self._weight(f"{name}.LayerNorm.{kind}") for kind in ("weight", "bias"))
        return functional.layer_norm(hidden, weight.shape, weight, bias, self._epsilon)

    def _weight(self, name: str) -> Tensor:
        if name not in self._converted:
            self._converted[name] = self._convert(self._stored[name])
        return self._converted[name]

    def _convert(self, weight: Tensor) -> Tensor:
        return weight.to(self._device, self._dtype)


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
