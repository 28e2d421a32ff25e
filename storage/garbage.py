"""Finding and freeing what no kept build or model needs."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from kpipe.storage import runs
from kpipe.storage.artifacts import Artifact
from kpipe.storage.names import SPACES, Names
from kpipe.storage.store import Store

_ALWAYS_KEPT = ("evaluation", "reference", "calibration")  # small, and the record of what was measured


def ancestry(artifacts: Iterable[Artifact]) -> set[Artifact]:
    """The artefacts, and all that they were made from, whether or not it is still there."""
    found: set[Artifact] = set()
    waiting = list(artifacts)
    while waiting:
        if (artifact := waiting.pop()) not in found:
            found.add(artifact)
            with suppress(FileNotFoundError, ValueError):
                waiting += artifact.inputs
    return found


def named(store: Store, keep: int = 1) -> list[Artifact]:
    """The latest `keep` builds or models of every name."""
    spaces = [Names(store, space) for space in SPACES]
    return [artifact for names in spaces for name in names.all() for artifact in names.history(name)[-keep:]]


def find(store: Store, *, keep: int, unfinished: bool) -> list[Path]:
    """The folders that can go. What a failed run could resume from stays, unless `unfinished`."""
    held = set()
    for run in runs.all_runs(store):
        if run["state"] == "running":
            held.add(run["run_id"])
        if run["state"] == "running" or not unfinished:
            held.update(runs.pinned_keys(store, run["run_id"]))
    stored = list(store.artifacts())
    held |= {a.key for a in ancestry([*named(store, keep), *(a for a in stored if a.key in held)])}
    unneeded = [a.folder for a in stored if a.key not in held and a.kind not in _ALWAYS_KEPT]
    work = store.work_folder("*")
    return unneeded + sorted(set(work.parent.glob(work.name)) - set(map(store.work_folder, held)))


def free(store: Store, folders: list[Path], *, keep: int, unfinished: bool) -> list[Path]:
    """Delete those of the folders that can still go, and return them."""
    trash = store.work_folder(f"trash-{uuid4().hex}")
    with store.lock("gc"):  # no run can pin anything between the look and the move
        doomed = sorted(set(folders) & set(find(store, keep=keep, unfinished=unfinished)))
        trash.mkdir(parents=True)
        for i, folder in enumerate(doomed):
            folder.rename(trash / str(i))
    shutil.rmtree(trash, ignore_errors=True)
    return doomed
