"""The training loop of every network: seeded, stopping early, and resumable at any epoch."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from kpipe.encoding.hardware import MemoryGuard
from kpipe.system.progress import progress
from kpipe.system.writing import written_whole
from kpipe.text.arrays import Ints
from kpipe.text.windows import length_batches
from kpipe.training.schedule import Schedule

Scores = dict[str, float]


def train(
    network: nn.Module,
    *,
    name: str,
    lengths: Ints,
    loss: Callable[[Ints], Tensor],
    validate: Callable[[], Scores],
    schedule: Schedule,
    checkpoint: Path,
) -> list[Scores]:
    """Train, leave the best epoch's weights in the network, and return each epoch's scores.

    Args:
        lengths: The words in each example.
        loss: The mean loss on the examples with these indices. Draw any randomness from torch.
        validate: Scores on held-out data. The highest `score` marks the best epoch.
        checkpoint: A file written after each epoch. If it exists, training goes on from it, and
            ends with the same weights as if it had never stopped.
    """
    learned = {key: value for key, value in network.named_parameters() if value.requires_grad}
    groups = [
        {
            "params": [weight for key, weight in learned.items() if key.startswith("head.") == in_head],
            "factor": factor,
        }
        for in_head, factor in ((False, 1.0), (True, schedule.head_factor))
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)
    history, best = _resume(checkpoint, learned, optimizer) if checkpoint.exists() else ([], {})
    guard, total = MemoryGuard(), int(lengths.sum())
    n_epochs = schedule.epochs_for(total)

    def backward(part: Ints) -> float:
        summed = loss(part) * int(lengths[part].sum())
        gradients = torch.autograd.grad(summed, list(learned.values()), allow_unused=True)
        for weight, gradient in zip(learned.values(), gradients, strict=True):  # only once all fit
            if gradient is not None:
                weight.grad = gradient.contiguous() if weight.grad is None else weight.grad + gradient
        return summed.item()

    with progress(f"Training {name}", n_epochs * total, "words", len(history) * total) as bar:
        while len(history) < n_epochs and _epochs_since_best(history) < schedule.patience:
            random = np.random.default_rng([schedule.seed, len(history)])
            torch.manual_seed(random.integers(2**31))
            batches, summed_loss = _shuffled_batches(lengths, schedule.batch_words, random), 0.0
            network.train()
            for step, batch in enumerate(batches):
                done = (len(history) + (step + 0.5) / len(batches)) / n_epochs
                factor = min(done / 0.05, (1 - done) / 0.95)
                for group in optimizer.param_groups:
                    group["lr"] = schedule.learning_rate * factor * group["factor"]
                summed_loss += sum(value for _, value in guard.run(backward, batch, lengths))
                nn.utils.clip_grad_norm_(learned.values(), schedule.batch_words, foreach=True)
                optimizer.step()
                optimizer.zero_grad()
                bar.update(int(lengths[batch].sum()))
            network.eval()
            with torch.no_grad():
                history.append({"train_loss": summed_loss / total, **validate()})
            if not _epochs_since_best(history):
                best = {key: value.detach().clone() for key, value in learned.items()}
            _save(checkpoint, learned, optimizer, history, best)
    network.eval().load_state_dict(best, strict=False)
    return history


def _epochs_since_best(history: Sequence[Scores]) -> int:
    return len(history) - 1 - int(np.argmax([scores["score"] for scores in history])) if history else 0


def _shuffled_batches(lengths: Ints, budget: int, random: np.random.Generator) -> list[Ints]:
    order = random.permutation(len(lengths))
    batches = length_batches(lengths[order], budget)
    return [order[batches[i]] for i in random.permutation(len(batches))]


def _save(
    path: Path,
    learned: dict[str, nn.Parameter],
    optimizer: torch.optim.Optimizer,
    history: list[Scores],
    best: dict[str, Tensor],
) -> None:
    tensors: dict[str, Tensor] = {}
    for key, weight in learned.items():
        parts = {"current": weight.detach(), "best": best[key], **optimizer.state[weight]}
        tensors |= {
            f"{key}/{part}": value.clone() if part == "current" else value for part, value in parts.items()
        }
    with written_whole(path) as partial:
        save_file(tensors, partial, {"history": json.dumps(history)})


def _resume(
    path: Path, learned: dict[str, nn.Parameter], optimizer: torch.optim.Optimizer
) -> tuple[list[Scores], dict[str, Tensor]]:
    with safe_open(path, "pt") as file:
        history = json.loads(file.metadata()["history"])
        for name in file.keys():  # noqa: SIM118 (not a dict)
            key, part = name.split("/")
            optimizer.state[learned[key]][part] = file.get_tensor(name).to(learned[key].device, copy=True)
    for weight in learned.values():
        weight.data.copy_(optimizer.state[weight].pop("current"))
    return history, {key: optimizer.state[weight].pop("best") for key, weight in learned.items()}
