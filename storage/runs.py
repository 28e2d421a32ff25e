"""The record of each flow run. A live run holds a lock, so a dead one can be told from it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import copyfile, rmtree
from typing import Any, Literal

from filelock import Timeout
from pydantic import BaseModel, ConfigDict

from kpipe.storage.files import now
from kpipe.storage.store import Store
from kpipe.system.progress import printable, say
from kpipe.system.urls import hide_credentials
from kpipe.system.writing import write_json

State = Literal["running", "completed", "failed", "cancelled", "crashed", "unknown"]


class Run(BaseModel):
    """One run of a flow, as the file `runs/RUN_ID.json` has it. Times are in UTC, as ISO 8601.

    Attributes:
        state: `cancelled` is by Ctrl-C or a signal, and `crashed` is with no chance to say so.
            `unknown` is for a run whose record was damaged.
        folder: The working folder, which relative paths in `parameters` start from.
    """

    model_config = ConfigDict(frozen=True)

    run_id: str
    flow: str
    parameters: dict[str, Any]
    state: State
    started_at: str
    finished_at: str | None = None
    error: str | None = None
    folder: str | None = None


@contextmanager
def recorded_run(
    store: Store, run_id: str, flow: str, parameters: dict[str, Any], folder: Path | None = None
) -> Iterator[None]:
    """Record the block as a run: `running` while it lasts, and then how it ended.

    The arguments are those of `Run`. Once a run completes, `kpipe gc` may free what it and earlier
    attempts with the same parameters were holding.
    """
    mark_crashed(store)
    run = Run(
        run_id=run_id,
        flow=flow,
        parameters=_without_credentials(parameters),
        state="running",
        started_at=now(),
        folder=printable(str(folder)) if folder else None,
    )
    with store.lock(run_id):
        _write(store, run)
        try:
            yield
        except BaseException as error:
            state: State = "failed" if isinstance(error, Exception) else "cancelled"
            with suppress(OSError):  # on a full disk the first error matters more
                _write(store, _ended(run, state, str(error) or type(error).__name__))
            raise
        else:
            _write(store, _ended(run, "completed"))
            for attempt in read_runs(store):
                if attempt.state != "running" and (attempt.flow, attempt.parameters) == (
                    flow,
                    run.parameters,
                ):
                    _forget_progress(store, attempt.run_id)
        finally:
            rmtree(store.work_folder(run_id), ignore_errors=True)


def record_unstarted(
    store: Store, run_id: str, flow: str, parameters: dict[str, Any], state: State, error: str
) -> None:
    """Record a run that ended before its flow began, as on a bad parameter. An existing record stays."""
    with suppress(Timeout), store.lock(run_id).acquire(blocking=False):
        if not _path(store, run_id).exists():
            shown = _without_credentials(parameters)
            run = Run(run_id=run_id, flow=flow, parameters=shown, state=state, started_at=now())
            _write(store, _ended(run, state, error))


def has_completed(store: Store, flow: str, parameters: dict[str, Any]) -> bool:
    """Whether a run of this flow with these parameters has ever completed."""
    wanted = ("completed", flow, _without_credentials(parameters))
    return any((run.state, run.flow, run.parameters) == wanted for run in read_runs(store))


def erase(store: Store, run_id: str) -> None:
    """Remove all trace of a run that has ended and made nothing."""
    _forget_progress(store, run_id)
    _path(store, run_id).unlink(missing_ok=True)


def read_runs(store: Store) -> list[Run]:
    """Every run, oldest first. One whose record is damaged is `running` while it lives, then `unknown`."""
    runs = [_read(path) or _stand_in(store, path) for path in _paths(store)]
    return sorted(runs, key=lambda run: run.started_at)


def damaged_records(store: Store) -> list[Path]:
    """The run records that cannot be read. The next run of any flow replaces them, as does `kpipe gc`."""
    return [path for path in _paths(store) if _read(path) is None]


def pinned_keys(store: Store, run_id: str) -> list[str]:
    """The keys of the artefacts that a run has used or made, until it completes."""
    path = _path(store, run_id).with_suffix(".pins")
    return path.read_text("ascii", errors="replace").split() if path.exists() else []


def mark_crashed(store: Store) -> None:
    """Mend the records of runs whose process is gone: those that still say `running`, and damaged ones."""
    for path in _paths(store):
        run = _read(path)
        if run is None or run.state == "running":
            with suppress(Timeout), store.lock(path.stem).acquire(blocking=False):
                _mend(store, path)


def _mend(store: Store, path: Path) -> None:
    run = _read(path)  # again, since the run may have ended before its lock was taken
    if run is None:
        kept = copyfile(path, path.with_suffix(".damaged"))
        say(f"The run record {path} is damaged. It is set aside as {kept.name}.")
        _write(store, _unknown_run(path, "unknown"))
    elif run.state == "running":
        _write(store, run.model_copy(update={"state": "crashed", "error": "Its process died."}))


def _stand_in(store: Store, path: Path) -> Run:
    try:
        with store.lock(path.stem).acquire(blocking=False):
            return _unknown_run(path, "unknown")
    except Timeout:
        return _unknown_run(path, "running")


def _unknown_run(path: Path, state: State) -> Run:
    error = f"Its record, {path.name}, was damaged."
    return Run(run_id=path.stem, flow="", parameters={}, state=state, started_at=now(), error=error)


def _ended(run: Run, state: State, error: str | None = None) -> Run:
    ending = {
        "state": state,
        "error": hide_credentials(printable(error)) if error else None,
        "finished_at": now(),
    }
    return run.model_copy(update=ending)


def _without_credentials(value: Any) -> Any:
    """A run's parameters, or one of them, with every URL made safe to store."""
    if isinstance(value, dict):
        return {name: _without_credentials(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_without_credentials, value))
    return hide_credentials(value) if isinstance(value, str) else value


def _forget_progress(store: Store, run_id: str) -> None:
    with store.lock("gc"):
        _path(store, run_id).with_suffix(".pins").unlink(missing_ok=True)


def _read(path: Path) -> Run | None:
    """None if the record is damaged."""
    try:
        run = Run.model_validate_json(path.read_bytes())
    except ValueError:
        return None
    return run if run.run_id == path.stem else None


def _write(store: Store, run: Run) -> None:
    write_json(_path(store, run.run_id), run.model_dump(exclude_none=True))


def _paths(store: Store) -> list[Path]:
    return sorted(store.root.glob("runs/*.json"))


def _path(store: Store, run_id: str) -> Path:
    return store.root / "runs" / f"{run_id}.json"
