"""The training loop of every network: seeded, stopping early, and resumable at any epoch."""

import math
from collections.abc import Callable
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from kpipe.encoding.memory import MemoryGuard
from kpipe.errors import InputError
from kpipe.system.progress import progress
from kpipe.text.arrays import Ints
from kpipe.text.windows import length_batches
from kpipe.training.checkpoints import Scores, TrainingState, epochs_since_best
from kpipe.training.schedule import Schedule

__all__ = ["Scores", "train"]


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
    """Train a network, and leave the best epoch's weights in it.

    Args:
        network: Those of its weights that require gradients are trained.
        name: What progress bars and errors call it.
        lengths: The number of words in each example.
        loss: The mean loss on the examples with these indices. Draw any randomness from torch.
        validate: Scores on held-out data. The highest `score` marks the best epoch. An epoch whose
            score or weights are not finite is never the best.
        schedule: How long and how fast to train.
        checkpoint: A file written between epochs. If it exists, training goes on from it, and ends with
            the same weights as if it had never stopped. If it is damaged, training starts again.

    Returns:
        For each epoch, its `train_loss` and what `validate` gave.

    Raises:
        InputError: If no epoch could be the best.
    """
    weights = {key: weight for key, weight in network.named_parameters() if weight.requires_grad}
    optimizer = _optimizer(weights, schedule)
    state = TrainingState(weights, optimizer)
    state.resume(checkpoint)
    history, guard = state.history, MemoryGuard()
    n_epochs, n_passes = schedule.epochs, schedule.passes_for(int(lengths.sum()))
    n_words = n_passes * int(lengths.sum())  # in an epoch

    def is_done() -> bool:
        return len(history) >= n_epochs or epochs_since_best(history) >= schedule.patience

    def add_gradients(examples: Ints) -> float:
        summed = loss(examples) * int(lengths[examples].sum())
        # Not `backward`, which would leave half its gradients behind if memory ran out.
        gradients = torch.autograd.grad(summed, list(weights.values()), allow_unused=True)
        found = [
            (weight, gradient.contiguous())
            for weight, gradient in zip(weights.values(), gradients, strict=True)
            if gradient is not None
        ]
        # For the same reason, every sum is made before any is stored.
        sums = [gradient if weight.grad is None else weight.grad + gradient for weight, gradient in found]
        for (weight, _), total in zip(found, sums, strict=True):
            weight.grad = total
        return summed.item()

    def take_step(batch: Ints, share_done: float) -> float:
        for group in optimizer.param_groups:
            group["lr"] = schedule.rate_at(share_done) * group["factor"]
        summed_loss = sum(value for _, value in guard.run(add_gradients, batch, lengths))
        nn.utils.clip_grad_norm_(weights.values(), schedule.batch_words)
        optimizer.step()
        optimizer.zero_grad()
        return summed_loss

    with progress(f"Training {name}", n_epochs * n_words, "words", len(history) * n_words) as bar:
        while not is_done():
            epoch = len(history)
            random = np.random.default_rng([schedule.seed, epoch])
            torch.manual_seed(random.integers(2**31))
            passes = [_shuffled_batches(lengths, schedule.batch_words, random) for _ in range(n_passes)]
            batches, summed_loss = list(chain.from_iterable(passes)), 0.0
            network.train()
            for step, batch in enumerate(batches):
                summed_loss += take_step(batch, (epoch + (step + 0.5) / len(batches)) / n_epochs)
                bar.update(int(lengths[batch].sum()))
            network.eval()
            with torch.no_grad():
                history.append({"train_loss": summed_loss / n_words, **validate()})
            if not all(weight.isfinite().all() for weight in weights.values()):
                history[-1]["score"] = math.nan  # a score such as F1 is a number even then
            state.keep_if_best()
            if not is_done():
                state.save(checkpoint)
    if not state.best_weights:
        checkpoint.unlink(missing_ok=True)  # or the next run would resume this one
        raise InputError(
            f"Training {name} diverged: each of its {len(history)} epochs ended in NaN or infinity. "
            "Try another `seed`, or KPIPE_PRECISION=float32."
        )
    network.eval().load_state_dict(state.best_weights, strict=False)
    return history


def _optimizer(weights: dict[str, nn.Parameter], schedule: Schedule) -> torch.optim.Optimizer:
    head = [weight for key, weight in weights.items() if key.startswith("head.")]
    body = [weight for key, weight in weights.items() if not key.startswith("head.")]
    groups = [{"params": body, "factor": 1.0}, {"params": head, "factor": schedule.head_factor}]
    return torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)


def _shuffled_batches(lengths: Ints, budget: int, random: np.random.Generator) -> list[Ints]:
    order = random.permutation(len(lengths))
    batches = length_batches(lengths[order], budget)
    return [order[batches[i]] for i in random.permutation(len(batches))]
