"""The store: a folder of artefacts, the names that point at them, and the runs that made them."""

import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import BaseFileLock, FileLock

from kpipe import settings
from kpipe.errors import InputError
from kpipe.storage import catalog
from kpipe.storage.artifacts import MANIFEST, Artifact, Draft
from kpipe.storage.files import DamagedFileError, now, read_record, write_record
from kpipe.storage.manifests import Manifest, StoredInput, describe_files
from kpipe.system.hashing import hash_json
from kpipe.system.writing import commit

FORMAT = 2
_MARKER = "store.json"


@dataclass(frozen=True, kw_only=True)
class Derivation:
    """All that an artefact depends on. `notes`, such as a file's name, are recorded but not keyed."""

    kind: str
    version: int
    parameters: dict[str, Any]
    notes: dict[str, Any]
    inputs: Sequence[tuple[str, Artifact]]  # each with its role

    @property
    def key(self) -> str:
        """The artefact's id: a hash of the stage, its parameters and its inputs' contents."""
        contents = [(role, artifact.manifest.content) for role, artifact in self.inputs]
        return hash_json([self.kind, self.version, self.parameters, contents])[:20]


@dataclass(frozen=True)
class _Marker:
    """`store.json`."""

    format: int


@dataclass(frozen=True)
class Store:
    """The store in the folder `root`. Get one from `Store.open`, which checks it."""

    root: Path

    @classmethod
    def open(cls, root: Path | None = None, *, mend: bool = False) -> "Store":
        """The store at `root`, or else at `KPIPE_STORE`, with its views brought up to date.

        It is made if there is none.

        Args:
            root: The store's folder.
            mend: Write a damaged `store.json` anew, and do not fail on it.

        Raises:
            InputError: If the path is a URL or a file, `store.json` is damaged, or a newer kpipe made it.
        """
        store = cls(settings.local_folder(root, "The store") if root else settings.store_folder())
        if store.root.is_file():
            raise InputError(f"The store {store.root} is a file. Set KPIPE_STORE to a folder.")
        catalog.check_path(store.root)
        try:
            found = store.read_format()
        except DamagedFileError as error:
            if error.path.exists() and not mend:
                raise
            found = store._write_marker()
        if found > FORMAT:
            raise InputError(
                f"The store {store.root} has format {found}, newer than {FORMAT}: upgrade kpipe."
            )
        store._update_catalog()
        return store

    def read_format(self) -> int:
        """The format that `store.json` gives.

        Raises:
            DamagedFileError: If that file is missing or damaged.
        """
        return read_record(self.root / _MARKER, _Marker, "Delete it, and kpipe writes it anew.").format

    def raise_format(self) -> None:
        """Call before changing an artefact, so that an older kpipe refuses the store and does not misread it.

        Nothing else needs migrating: artefacts of every earlier format are read as they are.
        """
        with suppress(DamagedFileError):  # the next `open` that mends writes this format
            if self.read_format() < FORMAT:
                write_record(self.root / _MARKER, _Marker(FORMAT))

    def _write_marker(self) -> int:
        """A store that has lost its marker has the format of its newest artefact."""
        formats = [FORMAT]
        for artifact in self.artifacts():
            with suppress(DamagedFileError):
                formats.append(read_record(artifact.folder / MANIFEST, _Marker).format)
        write_record(self.root / _MARKER, _Marker(max(formats)))
        return max(formats)

    def _update_catalog(self) -> None:
        # A store that can only be read keeps its catalog. kpipe's own queries do not use that file.
        if not catalog.is_up_to_date(self.root) and os.access(self.root, os.W_OK):
            with self.lock("store"):
                if not catalog.is_up_to_date(self.root):
                    catalog.write(self.root)

    def lock(self, name: str) -> BaseFileLock:
        """A lock that the operating system frees when its process dies."""
        return FileLock(self.root / "locks" / f"{name}.lock")

    def artifacts(self, kind: str = "*") -> Iterator[Artifact]:
        """Every artefact of one kind, or of all, whether whole or not."""
        for folder in sorted(self.root.glob(f"artifacts/{kind}/key=[0-9a-f]*")):
            yield Artifact(self.root, folder.parent.name, folder.name.removeprefix("key="))

    def work_folder(self, key: str) -> Path:
        """For the unfinished work of an artefact or a run. `kpipe gc` frees it."""
        return self.root / "work" / f"kpipe-{key}"

    def pin(self, run_id: str | None, keys: Iterable[str]) -> None:
        """Keep these artefacts from `kpipe gc` until the run completes. Pin first, then look."""
        if run_id:
            with self.lock("gc"), (self.root / "runs" / f"{run_id}.pins").open("a") as pins:
                pins.writelines(f"{key}\n" for key in keys)

    def unpin(self, run_id: str) -> None:
        """Give up all that a run has pinned, since it will not be resumed."""
        (self.root / "runs" / f"{run_id}.pins").unlink(missing_ok=True)

    def produce(
        self, derivation: Derivation, make: Callable[[Draft], None], run_id: str | None = None
    ) -> Artifact:
        """The derivation's artefact, made now unless the store has it whole.

        Args:
            derivation: What the artefact depends on.
            make: Fills a draft. If it raises, nothing is published.
            run_id: The run that needs the artefact, and keeps it from `kpipe gc` until it completes.
        """
        artifact = Artifact(self.root, derivation.kind, derivation.key)
        self.pin(run_id, [artifact.key])
        if artifact.is_whole():
            return artifact
        with self.lock(artifact.key):
            if not artifact.is_whole():
                work = self.work_folder(artifact.key)
                draft = Draft(folder=work / "draft", scratch=work)
                shutil.rmtree(draft.folder, ignore_errors=True)
                draft.folder.mkdir(parents=True)
                try:
                    started = time.monotonic()
                    make(draft)
                    self._publish(artifact, derivation, draft, run_id, time.monotonic() - started)
                finally:
                    shutil.rmtree(draft.folder, ignore_errors=True)
                shutil.rmtree(work)
        return artifact

    def _publish(
        self, artifact: Artifact, derivation: Derivation, draft: Draft, run_id: str | None, seconds: float
    ) -> None:
        self.raise_format()
        files = describe_files(draft.folder)
        manifest = Manifest(
            format=FORMAT,
            key=artifact.key,
            kind=derivation.kind,
            version=derivation.version,
            parameters=derivation.parameters,
            notes=derivation.notes,
            inputs=[
                StoredInput(role, used.kind, used.key, used.manifest.content)
                for role, used in derivation.inputs
            ],
            content=hash_json([artifact.key, {name: asdict(file) for name, file in files.items()}]),
            files=files,
            bytes=sum(file.bytes for file in files.values()),
            counts=draft.counts,
            drops=draft.drops,
            metrics=draft.metrics,
            environment=draft.environment,
            run_id=run_id,
            created_at=now(),
            seconds=round(seconds, 3),
        )
        write_record(draft.folder / MANIFEST, manifest)
        artifact.folder.parent.mkdir(parents=True, exist_ok=True)
        if artifact.folder.exists():
            artifact.folder.rename(draft.scratch / f"damaged-{uuid4().hex}")
        commit(draft.folder, artifact.folder)
