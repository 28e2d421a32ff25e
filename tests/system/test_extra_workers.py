import os
import tarfile
import time
from functools import partial
from itertools import count, islice
from pathlib import Path

import pytest

import kpipe
from kpipe.system import extra_workers, parallel
from kpipe.system.extra_workers import map_with_extra_workers
from kpipe.tagger import model as tagger_model
from tests import samples


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(parallel, "n_cores", lambda: 2)
    monkeypatch.setattr(extra_workers, "_ANSWER_SECONDS", 60)  # so that the worker takes part from the start


def slowly(item):
    time.sleep(0.01)
    return item


def test_the_caller_and_a_worker_share_an_endless_input_in_order():
    results = list(islice(map_with_extra_workers(slowly, count(1), in_worker=float, first_item=0), 20))
    assert results == list(range(1, 21))
    assert set(map(type, results)) == {int, float}


@pytest.mark.parametrize("in_worker", [partial(divmod, 1), os._exit], ids=["raises", "dies"])
def test_the_caller_does_what_a_worker_fails_to_do(in_worker):
    assert list(map_with_extra_workers(str, iter([0] * 9), in_worker=in_worker, first_item=1)) == ["0"] * 9
    assert 1.0 in map_with_extra_workers(str, iter([1] * 9), in_worker=float, first_item=1)  # a worker again


def test_threads_do_the_work_where_no_process_can_start(monkeypatch):
    def refuse(*_, **__):
        raise OSError(38, "Function not implemented")  # as where there is no /dev/shm

    monkeypatch.setattr("joblib.externals.loky.ProcessPoolExecutor", refuse)
    monkeypatch.setattr(parallel, "n_cores", lambda: 3)  # a pool of this size is not made yet
    assert list(map_with_extra_workers(str, iter([0] * 9), in_worker=float, first_item=1)) == ["0"] * 9


def test_a_tagger_gives_the_same_phrases_on_several_processes(store):
    with tarfile.open(Path(__file__).parents[1] / "fixtures" / "store-format-2.tar.xz") as archive:
        archive.extractall(store, filter="data")
    (folder,) = store.glob("artifacts/tagger/*")
    model, texts = tagger_model.Tagger.load(folder), [samples.prose(seed) for seed in range(12)]
    expected = [model.extract([text], titles=["Copper wire"])[0] for text in texts]
    model.chunk_characters, done_here, rank = 1, [], model.rank
    model.rank = lambda chunk: done_here.append(chunk) or rank(chunk)
    for found, alone in zip(model.extract(texts, titles=["Copper wire"] * 12), expected, strict=True):
        assert found == [phrase._replace(score=pytest.approx(phrase.score, abs=1e-5)) for phrase in alone]
    assert 0 < len(done_here) < 12

    os.utime(folder / "model.safetensors", (0, 0))
    with pytest.raises(kpipe.InputError, match="replaced"):
        tagger_model._rank_in_worker(model._source, texts)
