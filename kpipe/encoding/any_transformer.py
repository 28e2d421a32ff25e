"""Any other encoder, through transformers, a block of windows at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from torch import Tensor

from kpipe.encoding.hardware import Hardware
from kpipe.encoding.layouts import Layout, sum_over_queries
from kpipe.encoding.networks import Head, refuse_missing
from kpipe.errors import InputError

_DROPPED_POSITIONS = ("relative_key", "relative_key_query")
_UNUSED_PARTS = ("pooler.", "decoder.")


class TransformersNetwork:
    """A `Network` of any architecture. It runs every layer, even those above the last head."""

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        model = load_pretrained(folder, attn_implementation="eager", dtype=hardware.dtype)
        self._model = (model.encoder if model.config.is_encoder_decoder else model).to(hardware.device)
        self.n_layers = model.config.num_hidden_layers
        self.n_heads = model.config.num_attention_heads
        self.max_pieces = getattr(model.config, "max_position_embeddings", 512) - 2

    @property
    def embeddings(self) -> Tensor:
        weight: Tensor = self._model.get_input_embeddings().weight
        return weight.detach()

    def states(self, ids: Tensor, layout: Layout) -> Tensor:
        return layout.packed(output.last_hidden_state for output in self._outputs(ids, layout))

    def attention(self, ids: Tensor, layout: Layout, heads: Sequence[Head]) -> tuple[Tensor, Tensor]:
        sums, states = [], []
        for output in self._outputs(ids, layout, output_attentions=True, output_hidden_states=True):
            chosen = torch.stack([output.attentions[layer][:, head] for layer, head in heads], 1)
            sums.append(sum_over_queries(chosen.float(), layout))
            states.append(output.hidden_states[heads[-1][0]])
        return layout.packed(sums), layout.packed(states)

    def _outputs(self, ids: Tensor, layout: Layout, **wanted: bool) -> Iterator[Any]:
        mask = None if layout.is_real is None else layout.is_real.long()
        return (self._model(block, attention_mask=mask, **wanted) for block in layout.blocks(ids))


def load_pretrained(folder: Path, **options: Any) -> Any:
    """The transformers model in a folder, with no code from that folder run.

    Raises:
        InputError: If it would not compute what was trained: weights are missing, or transformers has
            dropped its kind of positions. It would go on in both cases, with random or absolute ones.
    """
    from transformers import AutoModel

    with quiet_transformers():
        try:
            model, loading = AutoModel.from_pretrained(
                folder, trust_remote_code=False, output_loading_info=True, **options
            )
        except (ValueError, RuntimeError, SafetensorError) as error:
            raise InputError(f"{folder} holds no encoder that kpipe can run: {error}") from error
    positions = getattr(model.config, "position_embedding_type", None)
    if positions in _DROPPED_POSITIONS:
        raise InputError(
            f"The encoder in {folder} has {positions} positions, which transformers has dropped."
        )
    refuse_missing(folder, [name for name in loading["missing_keys"] if not name.startswith(_UNUSED_PARTS)])
    return model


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
