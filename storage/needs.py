"""What a store must keep: its names' builds and models, what runs hold, and all that those were made from."""

from collections.abc import Iterable, Set
from contextlib import suppress
from dataclasses import dataclass

from kpipe.errors import InputError
from kpipe.storage import runs
from kpipe.storage.artifacts import Artifact
from kpipe.storage.files import DamagedFileError
from kpipe.storage.held import all_held
from kpipe.storage.names import Names, every_name, name_key
from kpipe.storage.store import Store

_SOURCE_KINDS = ("file", "files")  # records of outside files, which are made from nothing


@dataclass(frozen=True, kw_only=True)
class Needs:
    """What `kpipe gc` must keep. Keys are those of artefacts and of work folders."""

    of_names: set[Artifact]  # with what is held back
    artifacts: set[Artifact]  # those of names and of runs
    live_keys: set[str]  # held by running flows
    resumable_keys: set[str]  # held by failed runs

    @property
    def keys(self) -> set[str]:
        """Every key that is needed."""
        return self.live_keys | self.resumable_keys | {artifact.key for artifact in self.artifacts}


def find_needs(store: Store, *, keep: int, unfinished: bool, without: Set[str] = frozenset()) -> Needs:
    """Work out what must be kept.

    Args:
        store: The store.
        keep: How many of each name's latest builds or models to keep.
        unfinished: Whether to give up what failed runs could resume from.
        without: The `name_key`s of names to take as deleted, with the failed runs that hold them.

    Raises:
        InputError: If a pointer, or the manifest of something that a name needs, is missing or damaged.
    """
    try:
        of_names = _needed_by_names(store, keep, without)
    except DamagedFileError as error:
        raise cannot_tell(str(error)) from error
    stored = {artifact.key: artifact for artifact in store.artifacts()}
    live_keys: set[str] = set()
    resumable_keys: set[str] = set()
    for run in runs.read_runs(store):
        pins = set(runs.pinned_keys(store, run.run_id))
        if run.state == "running":
            live_keys |= {run.run_id, *pins}
        elif unfinished or pins & without:
            continue
        elif pins and not _is_outdated(store, run, pins, stored):
            resumable_keys |= pins
    pinned = [stored[key] for key in live_keys | resumable_keys if key in stored]
    return Needs(
        of_names=of_names,
        artifacts=of_names | ancestry(pinned),
        live_keys=live_keys,
        resumable_keys=resumable_keys,
    )


def cannot_tell(fault: str) -> InputError:
    """The error with which `kpipe gc` refuses a damaged store."""
    return InputError(f"Cannot tell what is needed, so nothing more is deleted: {fault}")


def ancestry(artifacts: Iterable[Artifact]) -> set[Artifact]:
    """The artefacts and all that they were made from, there or not, as far as manifests can be read."""
    found: set[Artifact] = set()
    waiting = list(artifacts)
    while waiting:
        artifact = waiting.pop()
        if artifact not in found:
            found.add(artifact)
            with suppress(DamagedFileError):
                waiting += artifact.inputs
    return found


def _needed_by_names(store: Store, keep: int, without: Set[str]) -> set[Artifact]:
    kept = []
    for held in all_held(store):
        if not any(move.name_key in without for move in held.moves):
            kept += [move.artifact(store) for move in held.moves if move.artifact(store).folder.exists()]
    for names, name in every_name(store):
        if name_key(names.space, name) in without:
            continue
        *earlier, current = names.history(name)[-keep:]
        kept += [current, *(artifact for artifact in earlier if artifact.folder.exists())]
    needed = ancestry(kept)
    for artifact in needed:
        if artifact.kind not in _SOURCE_KINDS:
            _ = artifact.manifest  # raises where `ancestry` could not go on
    return needed


def _is_outdated(store: Store, run: runs.Run, pins: set[str], stored: dict[str, Artifact]) -> bool:
    """Whether a failed run's corpus has since been built from changed files, so that it cannot resume."""
    # A run holds every shard of labels that it might reuse, whatever that shard's source.
    its_sources = _sources(stored[key] for key in pins if key in stored and stored[key].kind != "labels")
    corpora = Names(store, "corpus")
    for name in corpora.all():
        if name_key("corpus", name) in pins and corpora.entries(name)[-1].named_at > run.started_at:
            texts = corpora.history(name)[-1].inputs[0]
            if its_sources and not _sources([texts]) <= its_sources:
                return True
    return False


def _sources(artifacts: Iterable[Artifact]) -> set[Artifact]:
    return {artifact for artifact in ancestry(artifacts) if artifact.kind in _SOURCE_KINDS}
