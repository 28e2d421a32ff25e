"""Finding and deleting the folders that no kept build or model needs."""

import shutil
from pathlib import Path
from uuid import uuid4

from kpipe.storage.artifacts import Artifact
from kpipe.storage.needs import Needs, find_needs
from kpipe.storage.store import Store

ONE_AT_A_TIME = "one-gc-at-a-time"  # a lock: one clean-up would take another's work folders for garbage
_MEASUREMENTS = ("evaluation", "reference", "calibration")  # small, with no text, and always kept


def find(store: Store, needs: Needs) -> list[Path]:
    """The folders that can go: of artefacts, and then of unfinished work."""
    needed = needs.keys
    unneeded = [
        artifact.folder
        for artifact in store.artifacts()
        if artifact.key not in needed and not _is_whole_measurement(artifact)
    ]
    work = store.work_folder("*")
    return unneeded + sorted(set(work.parent.glob(work.name)) - set(map(store.work_folder, needed)))


def free(store: Store, folders: list[Path], *, keep: int, unfinished: bool) -> list[Path]:
    """Delete those of the folders that can still go, and return them. The options are `find_needs`'s."""
    trash = store.work_folder(f"trash-{uuid4().hex}")
    with store.lock("gc"):  # no run can pin anything between the look and the move
        needs = find_needs(store, keep=keep, unfinished=unfinished)
        freed = sorted(set(folders) & set(find(store, needs)))
        trash.mkdir(parents=True)
        for number, folder in enumerate(freed):
            folder.rename(trash / str(number))
    shutil.rmtree(trash)
    return freed


def _is_whole_measurement(artifact: Artifact) -> bool:
    return artifact.kind in _MEASUREMENTS and artifact.is_whole()
