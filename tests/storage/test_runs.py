import os

import pytest

from kpipe.errors import InputError
from kpipe.storage import runs
from kpipe.storage.store import Store


def complete(store, run_id):
    with runs.recorded_run(store, run_id, "flow", {"limit": None}):
        pass
    return store.root / "runs" / f"{run_id}.json"


def states(store):
    return {run.run_id: run.state for run in runs.read_runs(store)}


@pytest.mark.parametrize("damage", [b"", b'{"run_id": "a", "fl', b"\xff\x00", b"[]", b'{"run_id": "a"}'])
def test_a_damaged_record_is_named_blocks_no_run_and_is_mended(damage, sql, capsys):
    store = Store.open()
    record = complete(store, "a")
    record.write_bytes(damage)
    assert runs.damaged_records(store) == [record]
    complete(store, "b")
    assert str(record) in capsys.readouterr().err
    assert runs.damaged_records(store) == []
    assert record.with_suffix(".damaged").read_bytes() == damage
    assert sql("SELECT run_id, state FROM runs ORDER BY 1") == [("a", "unknown"), ("b", "completed")]


def test_a_live_run_with_a_damaged_record_still_counts_as_running():
    store = Store.open()
    with runs.recorded_run(store, "live", "flow", {}):
        (store.root / "runs" / "live.json").write_text("{")
        runs.mark_crashed(store)
        assert states(store) == {"live": "running"}
    assert states(store) == {"live": "completed"}


def test_an_error_that_names_a_latin_1_file_leaves_a_readable_record(sql):
    with pytest.raises(InputError), runs.recorded_run(Store.open(), "a", "flow", {}):
        raise InputError(os.fsdecode(b"caf\xe9.txt is empty."))
    assert sql("SELECT state, error FROM runs") == [("failed", "caf\\udce9.txt is empty.")]


def test_recording_an_unstarted_run_keeps_an_existing_record():
    store = Store.open()
    complete(store, "a")
    for run_id in ("a", "b"):
        runs.record_unstarted(store, run_id, "flow", {}, "failed", "Bad parameter.")
    assert states(store) == {"a": "completed", "b": "failed"}
    assert runs.read_runs(store)[0].parameters == {"limit": None}
