"""Training a default scorer further on one collection, with cross-validation."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from kpipe.extraction.phrases import Ranking
from kpipe.extraction.scorer import Scorer
from kpipe.fitting.batches import Batch, Document, documents_of
from kpipe.fitting.examples import Examples, rank_examples
from kpipe.fitting.network import ScorerNetwork, Sizes
from kpipe.fitting.scores import f1_at, shift_to_rate
from kpipe.fitting.training import GoldSet, draw_batch, train_scorer
from kpipe.system.threads import torch_on_one_thread
from kpipe.text.arrays import Bools, Floats
from kpipe.training.schedule import Schedule

Weights = dict[str, Floats]

# Chosen on the dev sets, from 10 to 1,000 documents.
_STEPS_FACTOR, _STEPS_POWER = 4.5, 0.6  # n documents get 4.5 n^0.6 steps
_BATCH_DOCUMENTS, _MAX_BATCH_WORDS = 10, 6000
_LEARNING_RATE = 3e-3
_CUT_COST = 0.25
# Leaving a text's own gold out of the counts biases small ones, so their weights move only in a large fit.
_DOCUMENTS_PER_HEAD_FACTOR, _MAX_HEAD_FACTOR = 100, 10
_SHARES = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)  # of the way from the default's weights to the trained ones
_SAMPLE_WORDS = 20_000
_ENOUGH_TO_DROP_RULES = 30  # held-out documents
_CALIBRATION_FACTORS = (0.6, 0.7, 0.85, 1.0)
_DOUBT = 2.0  # going all the way must lower the held-out loss, summed over the phrases, by this much


def adapt_scorer(
    start: Scorer, folds: Sequence[list[Examples]], n_held_out: int, embeddings: Tensor, seed: int
) -> tuple[Scorer, list[Ranking]]:
    """Train once without each of the first folds, and move the default towards the mean of those weights.

    It moves as far as the held-out folds bear out, which is why a few documents do no harm.

    Args:
        start: The default scorer, with the collection's `memory`, and the `encoder` that a probe may read.
        folds: The documents, with their `remembered` features.
        n_held_out: How many folds are held out in turn.
        embeddings: The encoder's vector for each word piece.
        seed: Decides the batches.

    Returns:
        The scorer, not yet calibrated, and the rankings of each held-out fold by the fit without it.
    """
    documents, start = [documents_of(fold, _CUT_COST) for fold in folds], replace(start, calibration=(1, 0))
    with torch_on_one_thread(), torch.random.fork_rng(devices=[]):  # spares the caller's random numbers
        torch.manual_seed(seed)
        network = _starting_network(start, list(chain(*documents)), embeddings)
        first = {name: weight.numpy().copy() for name, weight in network.state_dict().items()}
        trained, losses = [], _DOUBT * np.square(_SHARES)
        for fold in range(n_held_out):
            _set_weights(network, first)
            trained.append(
                _train(network, list(chain(*documents[:fold], *documents[fold + 1 :])), seed + fold)
            )
            losses += _held_out_losses(network, first, trained[-1], documents[fold])
    share = _SHARES[losses.argmin()]
    fits = [_between(first, weights, share) for weights in trained]
    scorer = replace(start, weights={name: np.mean([fit[name] for fit in fits], 0) for name in first})
    return _with_or_without_rules(scorer, fits, folds[:n_held_out], embeddings)


def _with_or_without_rules(
    scorer: Scorer, fits: list[Weights], folds: Sequence[list[Examples]], embeddings: Tensor
) -> tuple[Scorer, list[Ranking]]:
    """The rules of `nesting` favour whole terms. Many authors, and most tags, do name only a piece."""
    gold = [keyphrases for chunk in chain(*folds) for keyphrases in chunk.gold]

    def held_out(choice: Scorer) -> tuple[Scorer, list[Ranking]]:
        by_fold = (
            rank_examples(replace(choice, weights=fit), fold, embeddings)
            for fit, fold in zip(fits, folds, strict=True)
        )
        return choice, list(chain(*by_fold))

    if len(gold) < _ENOUGH_TO_DROP_RULES:
        return held_out(scorer)
    choices = (scorer, replace(scorer, repeat_penalty=0.0, keeps_terms_whole=False))
    return max(map(held_out, choices), key=lambda tried: f1_at(5, tried[1], gold))


@torch.no_grad()
def _starting_network(start: Scorer, documents: list[Document], embeddings: Tensor) -> ScorerNetwork:
    """The default, shifted to the collection's share of gold, so that training need not bend it there."""
    sample = draw_batch([GoldSet(documents)], _SAMPLE_WORDS)
    network = ScorerNetwork(sample, embeddings, Sizes() if start.encoder else Sizes(n_signals=0)).eval()
    network.start_from(start)
    network.output.bias.data += shift_to_rate(network(sample).numpy(), sample.targets.numpy() > 0)
    return network


def _train(network: ScorerNetwork, documents: list[Document], seed: int) -> Weights:
    mean_words = np.mean([len(document.context_inputs) for document in documents])
    schedule = Schedule(
        epochs=1,
        patience=1,
        learning_rate=_LEARNING_RATE,
        batch_words=int(min(_BATCH_DOCUMENTS * mean_words, _MAX_BATCH_WORDS)),
        head_factor=min(len(documents) / _DOCUMENTS_PER_HEAD_FACTOR, _MAX_HEAD_FACTOR),
        seed=seed,
    )
    n_steps = round(_STEPS_FACTOR * len(documents) ** _STEPS_POWER)
    return train_scorer(network, [GoldSet(documents)], n_steps, schedule)


@torch.no_grad()
def _held_out_losses(
    network: ScorerNetwork, first: Weights, last: Weights, documents: list[Document]
) -> Floats:
    """The loss at each of the `_SHARES`."""
    n_words = np.cumsum([len(document.context_inputs) for document in documents])
    batch, losses = Batch(documents[: np.searchsorted(n_words, _SAMPLE_WORDS) + 1]), []
    for share in _SHARES:
        _set_weights(network, _between(first, last, share))
        losses.append(_loss_once_calibrated(network(batch).numpy(), batch.targets.numpy() > 0))
    return np.array(losses)


def _loss_once_calibrated(logits: Floats, is_gold: Bools) -> float:
    """Being too sure, or at the wrong level, is no fault here: calibration mends both."""
    calibrated = [
        factor * logits + shift_to_rate(factor * logits, is_gold) for factor in _CALIBRATION_FACTORS
    ]
    return min(float(np.logaddexp(0, np.where(is_gold, -each, each)).sum()) for each in calibrated)


def _between(first: Weights, last: Weights, share: float) -> Weights:
    return {name: first[name] + share * (last[name] - first[name]) for name in first}


def _set_weights(network: ScorerNetwork, weights: Weights) -> None:
    network.load_state_dict({name: torch.tensor(weight) for name, weight in weights.items()})
