"""Deleting a corpus or model: its name, its versions, and the texts that only they have."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import Timeout

from kpipe.errors import InputError
from kpipe.storage import garbage, held, runs, trimming
from kpipe.storage.artifacts import Artifact
from kpipe.storage.files import DamagedFileError
from kpipe.storage.names import Names, Space, every_name, name_key
from kpipe.storage.needs import ancestry, find_needs
from kpipe.storage.store import Store
from kpipe.storage.versions import Version, versions_in

_EVERY_VERSION = sys.maxsize  # other names lose none of their earlier builds or models
_KINDS_WITH_TEXT = ("documents", "sentences", "labels", "build")


@dataclass(frozen=True)
class Dependent:
    """Another corpus or model, with a version that needs what is to be removed: its current one, or not."""

    space: Space
    name: str
    is_current: bool


@dataclass(frozen=True)
class Removal:
    """The removal of a name from among the corpora, the models, or both."""

    store: Store
    name: str
    spaces: list[Space]

    def versions(self) -> set[Artifact]:
        """Its builds or models that are in the store, as far as its pointer can be read."""
        found = set()
        for space in self.spaces:
            with suppress(DamagedFileError):
                found |= {version.artifact for version in versions_in(Names(self.store, space), self.name)}
        return {artifact for artifact in found if artifact.folder.exists()}

    def dependents(self) -> list[Dependent]:
        """The other names that keep some of its versions in the store."""
        own, found = self.versions(), []
        for names, other in every_name(self.store):
            if name_key(names.space, other) in self._name_keys:
                continue
            states = {
                version.state
                for version in versions_in(names, other)
                if not self._is_given_up(version) and own & ancestry([version.artifact])
            }
            if states:
                found.append(Dependent(names.space, other, "current" in states))
        return found

    def folders(self) -> list[Path]:
        """The folders that would go.

        Raises:
            InputError: If a running flow uses it, or damage hides what the other names need.
        """
        own = self.versions()
        self._refuse_if_in_use(own)
        needs = find_needs(self.store, keep=_EVERY_VERSION, unfinished=False, without=self._name_keys)
        keys = {artifact.key for artifact in ancestry(own)}
        for run_id in self._unfinished_runs():
            keys.update(runs.pinned_keys(self.store, run_id))
        # Texts that no name needs may be those of a build that this name's pointer has lost track of.
        mine = {
            artifact.folder
            for artifact in self.store.artifacts()
            if artifact.key in keys or artifact.kind in _KINDS_WITH_TEXT
        }
        mine.update(map(self.store.work_folder, keys))
        return [folder for folder in garbage.find(self.store, needs) if folder in mine]

    def carry_out(self) -> tuple[list[Path], list[Artifact]]:
        """Remove it. The caller holds the lock `garbage.ONE_AT_A_TIME`.

        Returns:
            The folders that were deleted, and its artefacts with text that other runs keep in the store.

        Raises:
            InputError: As `folders` does. Nothing has changed then.
        """
        with self._names_locked():
            with self.store.lock("gc"):  # no run can begin to use it between the look and the deletion
                folders, made_from = self.folders(), ancestry(self.versions())
                for run_id in self._unfinished_runs():
                    self.store.unpin(run_id)
                held.give_up(self.store, self._name_keys)
                for space in self.spaces:
                    Names(self.store, space).forget(self.name)
            freed = garbage.free(self.store, folders, keep=_EVERY_VERSION, unfinished=False)
        among = made_from | set(self.store.artifacts("labels"))
        trimming.trim(self.store, keep=_EVERY_VERSION, unfinished=False, among=among)
        needs = find_needs(self.store, keep=_EVERY_VERSION, unfinished=False)
        kept_for_runs = made_from & (needs.artifacts - needs.of_names)
        return freed, [artifact for artifact in kept_for_runs if artifact.kind in _KINDS_WITH_TEXT]

    @property
    def _name_keys(self) -> set[str]:
        return {name_key(space, self.name) for space in self.spaces}

    def _is_given_up(self, version: Version) -> bool:
        """What is held back together with this name goes with it."""
        return bool(version.held and any(move.name_key in self._name_keys for move in version.held.moves))

    def _unfinished_runs(self) -> list[str]:
        """The failed runs that were making or reading it, and still hold what they could resume from."""
        return [
            run.run_id
            for run in runs.read_runs(self.store)
            if run.state != "running" and self._name_keys & set(runs.pinned_keys(self.store, run.run_id))
        ]

    def _refuse_if_in_use(self, own: set[Artifact]) -> None:
        keys = self._name_keys | {artifact.key for artifact in own}
        for run in runs.read_runs(self.store):
            if run.state == "running" and keys & set(runs.pinned_keys(self.store, run.run_id)):
                raise self._in_use(f"{run.flow}, run {run.run_id}")

    def _in_use(self, which: str) -> InputError:
        return InputError(
            f"A running flow uses {self.name!r} ({which}), so nothing is deleted. Let it end, or stop it."
        )

    @contextmanager
    def _names_locked(self) -> Iterator[None]:
        with ExitStack() as locks:
            for key in sorted(self._name_keys):
                try:
                    locks.enter_context(self.store.lock(key).acquire(blocking=False))
                except Timeout:
                    raise self._in_use("it is making it") from None
            yield
