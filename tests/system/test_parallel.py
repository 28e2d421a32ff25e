import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from threadpoolctl import threadpool_info

from kpipe.system import parallel


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def thread_counts(_=None):
    return torch.get_num_threads(), blas_threads()


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(parallel, "n_cores", lambda: 2)
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def test_overlapping_maps_leave_the_host_its_threads(two_cores):
    before = thread_counts()
    first, second = (parallel.map_on_threads(thread_counts, iter(range(20))) for _ in range(2))
    inside = [next(first), next(second)]
    assert torch.get_num_threads() == 2
    inside += [*first, *second]  # the one that began first ends first
    assert inside == [(1, {1})] * 40
    with ThreadPoolExecutor(1) as new_thread:
        assert thread_counts() == new_thread.submit(thread_counts).result() == before


def test_a_map_within_a_map_does_not_wait_for_itself(two_cores):
    def total(count):
        return sum(parallel.map_on_threads(abs, iter(range(count))))

    assert list(parallel.map_on_threads(total, iter([3, 4, 5]))) == [3, 6, 10]


def test_the_cores_are_those_of_a_containers_quota(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    monkeypatch.setattr("joblib.externals.loky.backend.context._cpu_count_cgroup", lambda _: 3)
    assert parallel.n_cores() == 3
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert parallel.n_cores() == 2


FORKING = """
import multiprocessing, os, signal
import kpipe, spacy, torch

os.register_at_fork(after_in_child=lambda: signal.alarm(100))  # so that no hung child outlives the test
multiprocessing.set_start_method("fork")
torch.set_num_threads(2)
text = "Offshore wind farms feed the power grid through undersea cables. " * 20
model = kpipe.load()

def best(n_texts):
    return model.extract([text] * n_texts)[-1][0].text

for _ in ("after load", "after extract"):
    with multiprocessing.Pool(2) as pool:
        found = pool.map(best, [1, 12])
    assert found == [best(1), best(12)]
nlp = spacy.blank("en")
nlp.add_pipe("kpipe")
docs = nlp.pipe([text] * 4, n_process=2, batch_size=1)
assert [doc.spans["keyphrases"][0].text for doc in docs] == [best(1)] * 4
assert torch.get_num_threads() == 2
"""


def test_a_loaded_model_works_in_forked_processes():
    subprocess.run([sys.executable, "-c", FORKING], check=True, timeout=100)
