"""Transformer networks over packed windows: end to end in one row, with no padding.

BERT and RoBERTa checkpoints run through `PackedBert`, which does no work that is not asked for.
Any other encoder runs through transformers, a group of equal-length windows at a time.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor
from torch.nn import functional

from kpipe.encoding.hardware import Hardware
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

    def attention(self, ids: Tensor, groups: Groups, heads: Sequence[Head]) -> Tensor:
        """The attention that each piece receives in each of the heads, which are in order."""


def load_network(folder: Path, hardware: Hardware) -> Network:
    try:
        config = json.loads((folder / "config.json").read_text("utf-8"))
        is_plain_bert = (
            config.get("model_type") in ("bert", "roberta", "xlm-roberta")
            and config.get("hidden_act") == "gelu"
            and config.get("position_embedding_type", "absolute") == "absolute"
            and not config.get("is_decoder")
            and any(folder.glob("model*.safetensors"))
        )
        return (PackedBert if is_plain_bert else TransformersNetwork)(folder, hardware)
    except (ValueError, KeyError, SafetensorError) as error:
        raise InputError(f"{folder} holds no encoder that kpipe can run: {error}") from error


def _by_group(packed: Tensor, groups: Groups) -> Iterator[Tensor]:
    """Views of shape (windows, length, …)."""
    parts = packed.split([count * length for count, length in groups])
    return (part.unflatten(0, group) for part, group in zip(parts, groups, strict=True))


class PackedBert:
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
        self._head_width = self.embeddings.shape[1] // self.n_heads

    @property
    def embeddings(self) -> Tensor:
        return self._weights["embeddings.word_embeddings.weight"]

    def states(self, ids: Tensor, groups: Groups) -> Tensor:
        hidden = self._embed(ids, groups)
        for layer in range(self.n_layers):
            hidden = self._layer(hidden, groups, f"encoder.layer.{layer}")
        return hidden

    def attention(self, ids: Tensor, groups: Groups, heads: Sequence[Head]) -> Tensor:
        hidden, received, last = self._embed(ids, groups), [], heads[-1][0]
        for layer in range(last + 1):
            if used := [head for at, head in heads if at == layer]:
                received.append(self._received(hidden, groups, f"encoder.layer.{layer}", used))
            if layer < last:
                hidden = self._layer(hidden, groups, f"encoder.layer.{layer}")
        return torch.cat(received, 1)

    def _embed(self, ids: Tensor, groups: Groups) -> Tensor:
        positions = torch.cat([torch.arange(length).repeat(count) for count, length in groups])
        positions = positions.to(ids.device) + self._first_position
        hidden = functional.embedding(ids, self.embeddings)
        hidden += functional.embedding(positions, self._weights["embeddings.position_embeddings.weight"])
        hidden += self._weights["embeddings.token_type_embeddings.weight"][0]
        return self._normalise(hidden, "embeddings")

    def _layer(self, hidden: Tensor, groups: Groups, name: str) -> Tensor:
        projections = (
            self._heads(self._linear(hidden, f"{name}.attention.self.{part}"), groups)
            for part in ("query", "key", "value")
        )
        mixed = [
            functional.scaled_dot_product_attention(*qkv).transpose(1, 2).flatten(2).flatten(0, 1)
            for qkv in zip(*projections, strict=True)
        ]
        hidden = self._add(hidden, torch.cat(mixed), f"{name}.attention.output")
        widened = torch.ops.aten.gelu_(self._linear(hidden, f"{name}.intermediate.dense"))
        return self._add(hidden, widened, f"{name}.output")

    def _received(self, hidden: Tensor, groups: Groups, name: str, heads: list[int]) -> Tensor:
        """Attention summed over the queries, from the projections of these heads alone."""

        def project(part: str) -> Iterator[Tensor]:
            weight, bias = (
                self._weights[f"{name}.attention.self.{part}.{kind}"].unflatten(0, (self.n_heads, -1))[heads]
                for kind in ("weight", "bias")
            )
            projected = functional.linear(hidden, weight.flatten(0, 1), bias.flatten())
            return self._heads(projected.float(), groups)

        sums = [
            (query * self._head_width**-0.5 @ key.mT).softmax(-1).sum(2).mT.flatten(0, 1)
            for query, key in zip(project("query"), project("key"), strict=True)
        ]
        return torch.cat(sums)

    def _heads(self, projected: Tensor, groups: Groups) -> Iterator[Tensor]:
        split = projected.unflatten(1, (-1, self._head_width))
        return (group.transpose(1, 2) for group in _by_group(split, groups))

    def _add(self, residual: Tensor, inputs: Tensor, name: str) -> Tensor:
        return self._normalise(self._linear(inputs, f"{name}.dense").add_(residual), name)

    def _linear(self, inputs: Tensor, name: str) -> Tensor:
        return functional.linear(inputs, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _normalise(self, hidden: Tensor, name: str) -> Tensor:
        weight, bias = (self._weights[f"{name}.LayerNorm.{kind}"] for kind in ("weight", "bias"))
        return functional.layer_norm(hidden, weight.shape, weight, bias, self._epsilon)


class TransformersNetwork:
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        from transformers import AutoModel

        with quiet_transformers():
            model = AutoModel.from_pretrained(folder, attn_implementation="eager", dtype=hardware.dtype)
        self._model = (model.encoder if model.config.is_encoder_decoder else model).to(hardware.device)
        self.n_layers = model.config.num_hidden_layers
        self.n_heads = model.config.num_attention_heads
        self.max_pieces = getattr(model.config, "max_position_embeddings", 512) - 2

    @property
    def embeddings(self) -> Tensor:
        weight: Tensor = self._model.get_input_embeddings().weight
        return weight.detach()

    def states(self, ids: Tensor, groups: Groups) -> Tensor:
        outputs = (self._model(group) for group in _by_group(ids, groups))
        return torch.cat([output.last_hidden_state.flatten(0, 1) for output in outputs])

    def attention(self, ids: Tensor, groups: Groups, heads: Sequence[Head]) -> Tensor:
        sums = []
        for group in _by_group(ids, groups):
            layers = self._model(group, output_attentions=True).attentions
            received = [layers[layer][:, head].float().sum(1).flatten() for layer, head in heads]
            sums.append(torch.stack(received, 1))
        return torch.cat(sums)


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hide the progress bar and the list of unused weights that loading a model prints."""
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def principal_components(vectors: Tensor, width: int) -> Tensor:
    """The vectors cut to `width`, at unit variance overall, and rounded as they will be saved."""
    centred = vectors.float().cpu() - vectors.float().cpu().mean(0)
    reduced: Tensor = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -width:]
    return (reduced / reduced.std()).half().float()
