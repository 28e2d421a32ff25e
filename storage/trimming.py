"""Removing, from artefacts that must stay, the texts that no kept build has.

A shard of labels outlives the build that it was made for, and a sample is drawn from more cleaned
sentences than it takes. A fitted labeller descends from unlabelled texts that it no longer reads.
These are the only artefacts that ever change. They keep their key and content hash, so all that was made
from them stays as it is.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from kpipe.corpus.leftovers import copy_labels_without, kept_texts
from kpipe.storage.artifacts import MANIFEST, Artifact
from kpipe.storage.files import write_record
from kpipe.storage.manifests import describe_files
from kpipe.storage.needs import Needs, cannot_tell, find_needs
from kpipe.storage.store import Store
from kpipe.system.writing import commit

_TEXT_KINDS = ("documents", "sentences")


def find(store: Store, needs: Needs) -> list[Artifact]:
    """The needed artefacts that hold texts which no kept build has.

    Raises:
        InputError: If the texts of a kept build are damaged.
    """
    with _work_folder(store) as work:
        return [artifact for artifact, _ in _with_other_texts(needs, work)]


def trim(store: Store, *, keep: int, unfinished: bool, among: set[Artifact] | None = None) -> list[Artifact]:
    """Remove those texts, and return the artefacts that had them.

    `keep` and `unfinished` are as for `find_needs`. With `among`, only those artefacts may change.
    """
    needs = find_needs(store, keep=keep, unfinished=unfinished)
    with _work_folder(store) as work:
        copied = []
        for artifact, rows in _with_other_texts(needs, work):
            if among is None or artifact in among:
                _write_trimmed(artifact, rows, work / artifact.key)
                copied.append(artifact)
        with store.lock("gc"):  # a run may have begun, or ended, while the copies were written
            needs_now = find_needs(store, keep=keep, unfinished=unfinished)
            if not _texts(needs_now) <= _texts(needs):
                return []
            still_changeable = _changeable(needs_now)
            trimmed = [artifact for artifact in copied if artifact in still_changeable]
            for artifact in trimmed:
                store.raise_format()
                artifact.folder.rename(work / f"old-{artifact.key}")
                commit(work / artifact.key, artifact.folder)
    return trimmed


def _with_other_texts(needs: Needs, work: Path) -> Iterator[tuple[Artifact, list[int] | None]]:
    """Each artefact to trim, with the rows that must go. None is for all of its files."""
    text_files = [file for texts in _texts(needs) for file in texts.files()]
    shards: dict[Path, Artifact] = {}
    parts: dict[Path, Artifact] = {}
    for artifact in sorted(_changeable(needs), key=lambda artifact: artifact.key):
        # A damaged one would be made anew in any case, and nobody can tell what it holds.
        if artifact.kind in _TEXT_KINDS or not artifact.is_whole():
            yield artifact, None
        elif artifact.kind == "labels":
            shards[artifact.files()[0]] = artifact
        else:
            parts |= dict.fromkeys(artifact.files(), artifact)
    with kept_texts(text_files, work) as kept:
        for file, rows in kept.other_rows(list(shards), text_hash="hash"):
            yield shards[file], rows
        # A sample of fewer sentences would be another sample, so these go whole and are cleaned again.
        for part in dict.fromkeys(parts[file] for file, _ in kept.other_rows(list(parts))):
            yield part, None


def _texts(needs: Needs) -> set[Artifact]:
    """The texts of the kept builds, and of those in the making."""
    found = {artifact for artifact in needs.artifacts if artifact.kind in _TEXT_KINDS} - _only_fitted_on(
        needs
    )
    damaged = {texts for texts in found if not texts.is_whole()}
    for texts in damaged & needs.of_names:
        raise cannot_tell(f"{texts.describe_damage()}. Run the flow that made it again.")
    return found - damaged


def _only_fitted_on(needs: Needs) -> set[Artifact]:
    """The texts that are needed for a labeller's lineage alone."""
    of_labellers: set[Artifact] = set()
    of_others: set[Artifact] = set()
    for artifact in filter(Artifact.has_manifest, needs.artifacts):
        (of_labellers if artifact.kind == "labeller" else of_others).update(artifact.inputs)
    in_use = needs.live_keys | needs.resumable_keys
    return {
        texts
        for texts in of_labellers - of_others
        if texts.kind in _TEXT_KINDS and (texts.key not in in_use or not texts.is_whole())
    }


def _changeable(needs: Needs) -> set[Artifact]:
    """The needed artefacts that may lose texts, and still have any."""
    shards = {artifact for artifact in needs.artifacts if artifact.kind == "labels"}
    parts = {
        each for each in needs.artifacts if each.kind == "cleaned" and each.key not in needs.resumable_keys
    }
    return {
        artifact
        for artifact in shards | parts | _only_fitted_on(needs)
        if artifact.key not in needs.live_keys
        and artifact.has_manifest()
        and not artifact.manifest.is_emptied
    }


def _write_trimmed(artifact: Artifact, rows: list[int] | None, folder: Path) -> None:
    folder.mkdir()
    n_texts = 0
    if rows is not None:
        (labels,) = artifact.files()
        n_texts = copy_labels_without(labels, rows, folder / labels.name)
        if not n_texts:
            (folder / labels.name).unlink()
    files = describe_files(folder)
    manifest = replace(
        artifact.manifest,
        files=files,
        bytes=sum(file.bytes for file in files.values()),
        counts=artifact.manifest.counts | {"texts": n_texts},
        is_emptied=not files,
    )
    write_record(folder / MANIFEST, manifest)


@contextmanager
def _work_folder(store: Store) -> Iterator[Path]:
    folder = store.work_folder(f"trim-{uuid4().hex}")
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)
