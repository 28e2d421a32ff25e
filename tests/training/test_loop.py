from dataclasses import replace

import numpy as np
import pytest
import torch

from kpipe.training.loop import train
from kpipe.training.schedule import Schedule

SCHEDULE = Schedule(epochs=5, patience=5, learning_rate=0.05, batch_words=8)
INPUTS = torch.randn(32, 4, generator=torch.Generator().manual_seed(0))


def fit(checkpoint, before_batch=lambda batch: None, scores=None, dropout=0.3, schedule=SCHEDULE):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Dropout(dropout), torch.nn.Linear(4, 1))
    weights = []

    def error(rows):
        return ((network(INPUTS[rows])[:, 0] - INPUTS[rows].sum(1)) ** 2).mean()

    def loss(batch):
        before_batch(batch)
        return error(batch)

    def validate():
        weights.append(network[1].weight.clone())
        return {"score": scores.pop(0) if scores else -error(np.arange(32)).item()}

    history = train(
        network,
        name="test",
        lengths=np.ones(32, int),
        loss=loss,
        validate=validate,
        schedule=schedule,
        checkpoint=checkpoint,
    )
    return network[1].weight, history, weights


def test_a_resumed_run_repeats_one_epoch_at_most_and_ends_the_same(tmp_path):
    expected, history, _ = fit(tmp_path / "whole")
    batches = list(range(10))  # of 4 in each epoch
    with pytest.raises(IndexError):
        fit(tmp_path / "broken", lambda _: batches.pop())
    weight, resumed_history, epochs_run = fit(tmp_path / "broken")
    assert len(epochs_run) == 3
    assert resumed_history == history
    assert torch.equal(weight, expected)


def test_it_stops_early_and_keeps_the_best_epoch(tmp_path):
    weight, history, weights = fit(
        tmp_path / "c", scores=[1, 3, 2, 2, 9], schedule=replace(SCHEDULE, patience=2)
    )
    assert len(history) == 4
    assert torch.equal(weight, weights[1])


@pytest.mark.parametrize(("least_words", "n_epochs"), [(10, 2), (100, 3), (10**6, 20)])
def test_a_small_corpus_gets_more_epochs(tmp_path, least_words, n_epochs):
    schedule = replace(SCHEDULE, epochs=2, patience=99, least_words=least_words)
    assert len(fit(tmp_path / "c", schedule=schedule)[1]) == n_epochs


def test_out_of_memory_halves_the_batch_and_takes_the_same_steps(tmp_path):
    def small_device(batch):
        if len(batch) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory")

    expected, *_ = fit(tmp_path / "whole", dropout=0)
    torch.testing.assert_close(fit(tmp_path / "halved", small_device, dropout=0)[0], expected)
