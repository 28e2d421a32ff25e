from dataclasses import replace
from math import inf, nan

import numpy as np
import pytest
import torch

from kpipe.errors import InputError
from kpipe.training.checkpoints import read_checkpoint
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


@pytest.mark.parametrize(("least_words", "n_passes"), [(10, 2), (200, 6), (10**6, 20)])
def test_a_small_corpus_is_read_more_often_and_its_slow_start_does_not_stop_it(
    tmp_path, least_words, n_passes
):
    schedule, examples = replace(SCHEDULE, epochs=2, patience=3, least_words=least_words), []
    _, history, _ = fit(tmp_path / "c", examples.extend, scores=[0] * 20, schedule=schedule)
    assert len(history) == 2
    assert np.bincount(examples).tolist() == [n_passes] * 32


@pytest.mark.parametrize(("scores", "holds_best"), [([1, 2, 0], False), ([2, 1, 0], True)])
def test_a_checkpoint_holds_only_what_resuming_needs(tmp_path, scores, holds_best):
    schedule = replace(SCHEDULE, epochs=3)
    expected, *_ = fit(tmp_path / "c", scores=list(scores), schedule=schedule)
    tensors, history = read_checkpoint(tmp_path / "c")
    assert len(history) == 2
    assert ("1.bias/best" in tensors) == holds_best
    assert torch.equal(fit(tmp_path / "c", scores=scores[2:], schedule=schedule)[0], expected)


def test_out_of_memory_halves_the_batch_and_takes_the_same_steps(tmp_path):
    def small_device(batch):
        if len(batch) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory")

    expected, *_ = fit(tmp_path / "whole", dropout=0)
    torch.testing.assert_close(fit(tmp_path / "halved", small_device, dropout=0)[0], expected)


def test_an_epoch_with_no_finite_score_is_never_the_best(tmp_path):
    weight, _, weights = fit(tmp_path / "c", scores=[nan, 1, 2, nan, inf])
    assert torch.equal(weight, weights[2])


def test_training_that_never_gives_a_number_fails_and_is_not_resumed(tmp_path):
    with pytest.raises(InputError, match="diverged"):
        fit(tmp_path / "c", scores=[nan] * 5)
    assert fit(tmp_path / "c")[1] == fit(tmp_path / "fresh")[1]


def test_weights_that_are_not_finite_fail_whatever_their_score(tmp_path):
    with pytest.raises(InputError, match="diverged"):
        fit(tmp_path / "c", scores=[0] * 5, schedule=replace(SCHEDULE, learning_rate=inf))


DAMAGE = {
    "empty": lambda data: b"",
    "cut": lambda data: data[:-9],
    "zeroed": lambda data: data[:-9] + bytes(9),
    "no history": lambda data: data.replace(b"history", b"mystery"),
    "renamed weight": lambda data: data.replace(b"1.bias/current", b"1.bies/current"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_checkpoint_is_named_and_training_starts_again(tmp_path, caplog, damage):
    expected, *_ = fit(checkpoint := tmp_path / "checkpoint")
    checkpoint.write_bytes(DAMAGE[damage](checkpoint.read_bytes()))
    weight, _, epochs_run = fit(checkpoint)
    assert f"{checkpoint} is damaged" in caplog.text
    assert len(epochs_run) == 5
    assert torch.equal(weight, expected)
