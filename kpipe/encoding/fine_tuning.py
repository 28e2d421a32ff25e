"""An encoder whose upper layers learn. What it saves is an encoder like any other."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoConfig

from kpipe.encoding.any_transformer import load_pretrained, quiet_transformers
from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.hardware import Hardware, attention_kernels
from kpipe.encoding.loading import load_tokenizer
from kpipe.encoding.windows import WindowReader, Windows
from kpipe.text.arrays import Ints

_FROZEN_SHARE = 0.3  # of the layers, from the bottom: they change little, and cost a backward pass


class LearningEncoder(nn.Module):
    """Stands in for an `Encoder`, with gradients. Its weights stay in float32."""

    def __init__(
        self, checkpoint: Checkpoint, hardware: Hardware, window_pieces: int, n_layers: int | None
    ) -> None:
        super().__init__()
        # bf16 on a GPU too: training in float16 would need loss scaling.
        self.hardware = Hardware(hardware.device, "bfloat16" if hardware.is_half else "float32")
        config = AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)
        config.attention_probs_dropout_prob = 0.0  # lets attention run fused
        config.num_hidden_layers = min(config.num_hidden_layers, n_layers or config.num_hidden_layers)
        self.model = load_pretrained(checkpoint.folder, config=config, dtype=torch.float32)
        self.width: int = config.hidden_size
        self.read = WindowReader(
            load_tokenizer(checkpoint), min(window_pieces, config.max_position_embeddings - 2)
        )
        n_frozen = int(_FROZEN_SHARE * config.num_hidden_layers)
        for name, weight in self.model.named_parameters():
            layer = next((int(part) for part in name.split(".") if part.isdecimal()), None)
            weight.requires_grad = layer is not None and layer >= n_frozen

    def states(self, windows: Windows, batch: Ints) -> Tensor:
        """As `Encoder.states`."""
        starts, stops = windows.bounds[batch], windows.bounds[batch + 1]
        # In bf16 each new shape compiles a kernel that is kept, so the shapes are made few.
        step = 32 if self.hardware.is_half else 1
        width = min(-(-(stops - starts).max() // step) * step, self.read.window_pieces)
        pieces = starts[:, None] + np.arange(width)
        inside = pieces < stops[:, None]
        padded = np.where(inside, windows.ids.take(pieces, mode="clip"), self.model.config.pad_token_id or 0)
        ids, real = (torch.from_numpy(array).to(self.hardware.device) for array in (padded, inside))
        with (
            torch.autocast(ids.device.type, torch.bfloat16, enabled=self.hardware.is_half),
            attention_kernels(ids.device),
        ):
            states: Tensor = self.model(ids, attention_mask=real).last_hidden_state
        return states[real]

    def save(self, folder: Path) -> None:
        """Write the weights, in float16, and the tokenizer, as transformers lays them out."""
        halved = {name: weight.half() for name, weight in self.model.state_dict().items()}
        with quiet_transformers():
            self.model.save_pretrained(folder, state_dict=halved)
        self.read.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
