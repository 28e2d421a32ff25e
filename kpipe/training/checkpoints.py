"""The file from which an interrupted training goes on."""

import json
import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from zlib import crc32

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from kpipe.system.writing import written_whole

Scores = dict[str, float]


@dataclass
class TrainingState:
    """All that training has reached at the end of an epoch.

    Attributes:
        weights: The network's weights that learn, by name.
        optimizer: The optimizer of those weights.
        history: The scores of each epoch so far.
        best_weights: A copy of the weights at the best epoch; empty while there is none.
    """

    weights: dict[str, nn.Parameter]
    optimizer: torch.optim.Optimizer
    history: list[Scores] = field(default_factory=list)
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    def keep_if_best(self) -> None:
        """Copy the weights to `best_weights`, if the last epoch is the best so far."""
        if epochs_since_best(self.history) == 0:
            self.best_weights = {name: weight.detach().clone() for name, weight in self.weights.items()}

    def save(self, path: Path) -> None:
        """Write a checkpoint, whole or not at all."""
        tensors = {}
        if epochs_since_best(self.history):  # or else the best weights are the current ones
            tensors = {f"{name}/best": weight.cpu() for name, weight in self.best_weights.items()}
        for name, weight in self.weights.items():
            tensors[f"{name}/current"] = weight.detach().to("cpu", copy=True)
            tensors |= {f"{name}/{part}": value.cpu() for part, value in self.optimizer.state[weight].items()}
        history = json.dumps(self.history)
        with written_whole(path) as partial:
            save_file(tensors, partial, {"history": history, "checksum": _checksum(tensors, history)})

    def resume(self, path: Path) -> None:
        """Take on the state of a checkpoint, if there is one. A damaged one is reported and left unused."""
        if not path.exists():
            return
        try:
            tensors, self.history = read_checkpoint(path)
        except ValueError as error:
            message = "The checkpoint %s is damaged (%s). Training starts again."
            logging.getLogger(__name__).warning(message, path, error)
            return
        for key, tensor in tensors.items():
            name, part = key.split("/")
            weight = self.weights[name]
            if part == "current":
                weight.data.copy_(tensor)
            elif part == "best":
                self.best_weights[name] = tensor.to(weight.device, copy=True)
            else:
                self.optimizer.state[weight][part] = tensor.to(weight.device, copy=True)
        self.keep_if_best()


def epochs_since_best(history: Sequence[Scores]) -> int:
    """How many epochs followed the one with the highest `score`. All, if none has a finite score."""
    finite = [epoch for epoch, scores in enumerate(history) if math.isfinite(scores["score"])]
    if not finite:
        return len(history)
    best = max(finite, key=lambda epoch: history[epoch]["score"])
    return len(history) - 1 - best


def read_checkpoint(path: Path) -> tuple[dict[str, Tensor], list[Scores]]:
    """A checkpoint's tensors, and the scores of its epochs.

    Raises:
        ValueError: If it is damaged.
    """
    try:
        with safe_open(path, "pt") as file:
            tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118 (not a dict)
            metadata = file.metadata() or {}
    except SafetensorError as error:
        raise ValueError(error) from error
    history = metadata.get("history", "")
    if metadata.get("checksum") != _checksum(tensors, history):
        raise ValueError("its checksum differs")
    return tensors, json.loads(history)


def _checksum(tensors: dict[str, Tensor], history: str) -> str:
    checksum = crc32(history.encode())
    for key, tensor in sorted(tensors.items()):
        checksum = crc32(key.encode(), checksum)
        checksum = crc32(tensor.flatten().view(torch.uint8).numpy().data, checksum)
    return str(checksum)
