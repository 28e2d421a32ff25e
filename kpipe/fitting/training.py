"""Training a scorer's network on a mixture of gold sets."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kpipe.fitting.batches import Batch, Document
from kpipe.fitting.network import ScorerNetwork
from kpipe.text.arrays import Floats, Ints
from kpipe.training.loop import train
from kpipe.training.schedule import Schedule


class GoldSet(NamedTuple):
    """Documents, and how many of the words that training reads are drawn from them, in any unit."""

    documents: Sequence[Document]
    share: float = 1.0


def draw_batch(sets: Sequence[GoldSet], n_words: int) -> Batch:
    """Documents that hold about so many words, drawn with torch's random numbers."""
    return _Mixture(sets).draw(n_words)


def train_scorer(
    network: ScorerNetwork, sets: Sequence[GoldSet], n_steps: int, schedule: Schedule
) -> dict[str, Floats]:
    """Take so many steps of `schedule.batch_words` words, and return the network's weights."""
    mixture = _Mixture(sets)

    def loss(_: Ints) -> Tensor:
        batch = mixture.draw(schedule.batch_words)
        return functional.binary_cross_entropy_with_logits(network(batch), batch.targets, batch.costs)

    with TemporaryDirectory() as scratch:
        train(
            network,
            name="the scorer",
            lengths=np.full(n_steps, schedule.batch_words),
            loss=loss,
            validate=lambda: {"score": 0.0},  # there is one epoch, so none to choose
            schedule=schedule,
            checkpoint=Path(scratch, "checkpoint.safetensors"),
        )
    return {name: weight.numpy().copy() for name, weight in network.state_dict().items()}


class _Mixture:
    def __init__(self, sets: Sequence[GoldSet]) -> None:
        self._documents: list[Document] = []
        chances = []
        for documents, share in sets:
            useful = [document for document in documents if len(document.table)]
            self._documents += useful
            chances += [share / sum(len(document.context_inputs) for document in useful)] * len(useful)
        self._chances = torch.tensor(chances) / sum(chances)
        self._mean_words = float(self._chances.numpy() @ [len(d.context_inputs) for d in self._documents])

    def draw(self, n_words: int) -> Batch:
        drawn = torch.multinomial(self._chances, max(1, round(n_words / self._mean_words)), replacement=True)
        return Batch([self._documents[i] for i in drawn.tolist()])
