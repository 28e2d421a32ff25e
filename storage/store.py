"""The store: a folder of artefacts, the names that point at them, and the runs that made them."""

import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import BaseFileLock, FileLock

from kpipe import settings
from kpipe.errors import InputError
from kpipe.storage.artifacts import MANIFEST, Artifact, Draft
from kpipe.storage.files import now, read_json
from kpipe.storage.manifests import Manifest, StoredFile, StoredInput
from kpipe.system.hashing import hash_file, hash_json
from kpipe.system.writing import commit, write_json

FORMAT = 1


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
        contents = [(role, artifact.manifest.content) for role, artifact in self.inputs]
        return hash_json([self.kind, self.version, self.parameters, contents])[:20]


@dataclass(frozen=True)
class Store:
    root: Path

    @classmethod
    def open(cls, root: Path | None = None) -> "Store":
        """The store at `root`, or else at `KPIPE_STORE`. It is made if there is none."""
        store = cls(root.expanduser().resolve() if root else settings.store_folder())
        marker = store.root / "store.json"
        if not marker.exists():
            store._create(marker)
        if (found := read_json(marker)["format"]) > FORMAT:
            raise InputError(
                f"The store {store.root} has format {found}, newer than {FORMAT}: upgrade kpipe."
            )
        return store

    def _create(self, marker: Path) -> None:
        from kpipe.storage import catalog

        if self.root.is_file():
            raise InputError(f"The store {self.root} is a file. Set KPIPE_STORE to a folder.")
        with self.lock("store"):
            if not marker.exists():
                catalog.write(self.root)
                write_json(marker, {"format": FORMAT})

    def lock(self, name: str) -> BaseFileLock:
        """A lock that the operating system frees when its process dies."""
        return FileLock(self.root / "locks" / f"{name}.lock")

    def artifacts(self, kind: str = "*") -> Iterator[Artifact]:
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

    def produce(
        self, derivation: Derivation, make: Callable[[Draft], None], run_id: str | None = None
    ) -> Artifact:
        """The derivation's artefact. `make` is called only if it is not in the store, whole."""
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
        files = {
            path.relative_to(draft.folder).as_posix(): StoredFile(path.stat().st_size, hash_file(path))
            for path in sorted(draft.folder.rglob("*"))
            if path.is_file()
        }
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
        write_json(draft.folder / MANIFEST, asdict(manifest))
        artifact.folder.parent.mkdir(parents=True, exist_ok=True)
        if artifact.folder.exists():
            artifact.folder.rename(draft.scratch / f"damaged-{uuid4().hex}")
        commit(draft.folder, artifact.folder)
