import errno
import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from unittest import mock

import dask.config
import duckdb
import pytest
from distributed import Client, LocalCluster

from benchmarks import kills
from kpipe.encoding.hardware import Hardware
from kpipe.errors import InputError
from kpipe.storage.store import Store
from kpipe.tasks import labelling, wikipedia, workers
from kpipe.wikipedia import sentences
from tests import samples

ROWS = "SELECT sentence_id, doc_id, text, labels FROM sentences WHERE corpus = '{}' ORDER BY 1"


@pytest.fixture
def label(run, encoder, tmp_path, monkeypatch):
    """Labels one dump, in several shards."""
    monkeypatch.setitem(labelling._SHARD_CHARACTERS, "salience", 2000)
    dump = samples.write_dump(tmp_path / "wiki.xml")
    return lambda **options: run("label-wikipedia", source=dump, **{"encoder": encoder} | options)


def fail_once(monkeypatch, error):
    """The second shard fails. Returns the list that counts the attempts."""
    calls, real = [], labelling.load_labeller

    def load(spec):
        calls.append(spec)
        if len(calls) == 2:
            raise error
        return real(spec)

    monkeypatch.setattr(labelling, "load_labeller", load)
    return calls


def test_a_passing_fault_is_retried(label, sql, monkeypatch):
    calls = fail_once(monkeypatch, OSError(errno.ESTALE, "Stale file handle"))
    label()
    assert sql("SELECT count(*) + 1 FROM artifacts WHERE kind = 'labels'") == [(len(calls),)]


@pytest.mark.parametrize("error", [InputError("bad"), OSError(errno.ENOSPC, "No space left on device")])
def test_a_lasting_fault_fails_at_once_and_the_rerun_resumes(label, sql, monkeypatch, error):
    calls = fail_once(monkeypatch, error)
    with pytest.raises(type(error)):
        label()
    assert (len(calls), sql("SELECT count(*) FROM sentences")) == (2, [(0,)])
    label()
    assert sql("SELECT count(*) + 1 FROM artifacts WHERE kind = 'labels'") == [(len(calls),)]
    assert sql("SELECT count(*) FROM sentences") == [(150,)]


def test_a_run_mends_a_damaged_store_marker_and_run_record(label, sql, store):
    Store.open()
    (store / "runs").mkdir(exist_ok=True)
    for damaged in ("store.json", "runs/earlier.json"):
        (store / damaged).write_text("{")
    label()
    assert sql("SELECT state FROM runs ORDER BY 1") == [("completed",), ("unknown",)]


PRELOAD = """
import os, signal
from pathlib import Path
from kpipe.labelling import table

def faulty(*arguments, real=table.to_table, **options):
    for fault in Path({folder!r}).glob("fault-*"):
        try:
            fault.rename(fault.with_name(f"met-{{fault.name}}-{{os.getpid()}}"))
        except FileNotFoundError:
            continue
        if fault.name == "fault-kill":
            os.kill(os.getpid(), signal.SIGKILL)
        raise RuntimeError("CUDA error: an illegal memory access was encountered")
    return real(*arguments, **options)

table.to_table = faulty
"""


def test_a_cluster_survives_a_killed_worker_and_a_cuda_error_with_the_same_rows(
    label, sql, tmp_path, monkeypatch
):
    label()
    expected = sql(ROWS.format("wiki"))
    monkeypatch.setenv("KPIPE_STORE", str(tmp_path / "shared"))
    monkeypatch.setattr(wikipedia, "_PARALLEL_ABOVE_BYTES", 0)
    for fault in ("fault-kill", "fault-cuda"):
        (tmp_path / fault).touch()
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "preload": [PRELOAD.format(folder=str(tmp_path))],
    }
    with (
        mock.patch.dict(os.environ),  # Dask leaves OMP_NUM_THREADS=1 there
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}),  # a restart may be slow
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        label(cluster=cluster.scheduler_address)
        client.wait_for_workers(2, timeout=120)
        alive = set(client.run(os.getpid).values())
    faulted = {int(path.name.rpartition("-")[2]) for path in tmp_path.glob("met-*")}
    assert len(faulted) == 2
    assert not faulted & alive
    assert sql(ROWS.format("wiki")) == expected


def test_cleaning_on_several_processes_gives_the_same_rows(label, sql, tmp_path, monkeypatch):
    label()
    expected = sql(ROWS.format("wiki"))
    monkeypatch.setenv("KPIPE_STORE", str(tmp_path / "parallel"))
    monkeypatch.setattr(wikipedia, "_PARALLEL_ABOVE_BYTES", 0)
    monkeypatch.setattr(sentences, "_BATCH_CHARACTERS", 1000)
    monkeypatch.setattr(workers, "n_cores", lambda: 2)
    label()
    assert sql(ROWS.format("wiki")) == expected


def test_local_workers_label_and_train_in_the_default_precision(label, run, sql, monkeypatch):
    monkeypatch.delenv("KPIPE_PRECISION")
    label(cluster="1", encoder=samples.MINILM)  # only a known encoder gets int8
    ((environment,),) = sql("SELECT environment FROM artifacts WHERE kind = 'labels' LIMIT 1")
    assert f'"{Hardware.detect(int8=True).precision}"' in environment
    assert sql("SELECT count(*) > 100 FROM keyphrases WHERE isfinite(score)") == [(True,)]
    run("train-tagger", corpus="wiki", epochs=1, cluster="1")
    assert sql("SELECT (SELECT count(*) FROM sentences), count(*) FROM models") == [(150, 1)]


def test_builds_run_side_by_side_while_readers_hold_the_catalogue(run, encoder, store, sql, tmp_path):
    Store.open()
    dumps = {
        name: samples.write_dump(tmp_path / f"{name}.xml", n_pages)
        for name, n_pages in (("a", 20), ("b", 30))
    }
    command = [sys.executable, "-m", "kpipe", "run", "label-wikipedia", "-p", f"encoder={encoder}", "-p"]
    seen = set()
    with duckdb.connect(store / "catalog.duckdb") as catalog:
        builds = [subprocess.Popen([*command, f"source={dump}"]) for dump in dumps.values()]
        while any(build.poll() is None for build in builds):
            seen.update(catalog.sql("SELECT corpus, count(*) FROM sentences GROUP BY 1").fetchall())
            sql("SELECT count(*) FROM artifacts, runs, metrics")
            time.sleep(0.02)
        seen.update(catalog.sql("SELECT corpus, count(*) FROM sentences GROUP BY 1").fetchall())
    assert [build.returncode for build in builds] == [0, 0]
    assert seen == {("a", 100), ("b", 150)}


def test_builds_of_one_corpus_take_turns(label, sql):
    held = Store.open().lock("corpus-wiki")
    with held:
        waiting = threading.Thread(target=label)
        waiting.start()
        while not sql("FROM runs"):
            time.sleep(0.05)
        waiting.join(1)
        assert not sql("FROM builds")
    waiting.join()
    assert sql("SELECT sentences FROM builds") == [(150,)]


def test_kills_at_random_moments_lose_and_double_nothing(run, encoder, tmp_path):
    dump = samples.write_dump(tmp_path / "wiki.xml", n_pages=100)
    assert kills.trial(Path(tmp_path), dump, encoder, n_kills=3, seed=0) >= 3
