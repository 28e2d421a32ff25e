"""The record of each flow run. A live run holds a lock, so a dead one can be told from it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import rmtree
from typing import Any

from filelock import Timeout

from kpipe.storage.files import now, read_json
from kpipe.storage.store import Store
from kpipe.system.writing import write_json


@contextmanager
def recorded_run(store: Store, run_id: str, flow: str, parameters: dict[str, Any]) -> Iterator[None]:
    mark_crashed(store)
    record = {"run_id": run_id, "flow": flow, "parameters": parameters, "started_at": now()}
    path = _path(store, run_id)
    with store.lock(run_id):
        write_json(path, record | {"state": "running"})
        try:
            yield
        except BaseException as error:
            state = "failed" if isinstance(error, Exception) else "cancelled"
            ending = {"state": state, "error": str(error) or type(error).__name__, "finished_at": now()}
            with suppress(OSError):  # on a full disk the first error matters more
                write_json(path, record | ending)
            raise
        else:
            write_json(path, record | {"state": "completed", "finished_at": now()})
            for earlier in attempts(store, flow, parameters):
                forget_progress(store, earlier["run_id"])
        finally:
            rmtree(store.work_folder(run_id), ignore_errors=True)


def all_runs(store: Store) -> list[dict[str, Any]]:
    return sorted(map(read_json, store.root.glob("runs/*.json")), key=lambda run: run["started_at"])


def attempts(store: Store, flow: str, parameters: dict[str, Any]) -> list[dict[str, Any]]:
    """The runs of this very command that have ended, oldest first."""
    ended = (run for run in all_runs(store) if run["state"] != "running")
    return [run for run in ended if (run["flow"], run["parameters"]) == (flow, parameters)]


def pinned_keys(store: Store, run_id: str) -> list[str]:
    path = _path(store, run_id).with_suffix(".pins")
    return path.read_text().split() if path.exists() else []


def forget_progress(store: Store, run_id: str) -> None:
    """Let `kpipe gc` free what only this run held."""
    with store.lock("gc"):
        _path(store, run_id).with_suffix(".pins").unlink(missing_ok=True)


def mark_crashed(store: Store) -> None:
    """Record that runs whose process is gone have crashed."""
    for run_id in [run["run_id"] for run in all_runs(store) if run["state"] == "running"]:
        with suppress(Timeout), store.lock(run_id).acquire(blocking=False):
            if (run := read_json(_path(store, run_id)))["state"] == "running":
                write_json(_path(store, run_id), run | {"state": "crashed", "error": "Its process died."})


def _path(store: Store, run_id: str) -> Path:
    return store.root / "runs" / f"{run_id}.json"
