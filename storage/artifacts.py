"""An artefact: an immutable folder with a manifest that says what it holds and how it was made."""

import shutil
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from kpipe.corpus.drops import DropCount
from kpipe.storage.files import DamagedFileError, read_record
from kpipe.storage.manifests import Manifest, StoredMetric
from kpipe.system.hashing import hash_file

MANIFEST = "manifest.json"
_DAMAGE_MARK = ".damaged"


@dataclass(frozen=True)
class Artifact:
    root: Path  # of its store
    kind: str
    key: str

    @property
    def folder(self) -> Path:
        # Named as a Hive partition, so that DuckDB opens only the builds that a query needs.
        return self.root / "artifacts" / self.kind / f"key={self.key}"

    @cached_property
    def manifest(self) -> Manifest:
        """What it holds and how it was made.

        Raises:
            DamagedFileError: If the manifest is missing or damaged.
        """
        return self._read_manifest()

    def _read_manifest(self) -> Manifest:
        return read_record(self.folder / MANIFEST, Manifest, "Run the flow that made it again.")

    @property
    def inputs(self) -> list["Artifact"]:
        return [Artifact(self.root, used.kind, used.key) for used in self.manifest.inputs]

    def files(self, pattern: str = "*") -> list[Path]:
        return [self.folder / name for name in self.manifest.files if Path(name).match(pattern)]

    def copy_to(self, folder: Path) -> None:
        """Its files, without the manifest."""
        shutil.copytree(self.folder, folder, ignore=shutil.ignore_patterns(MANIFEST))

    def is_whole(self) -> bool:
        """A quick check, which reads only those files that were touched after they were published."""
        return not (self.folder / _DAMAGE_MARK).exists() and not self._faults(thorough=False)

    def verify(self) -> list[str]:
        """What is missing or altered, by every file's hash. A fault found here ends `is_whole`."""
        faults = self._faults(thorough=True)
        if faults and self.folder.exists():
            (self.folder / _DAMAGE_MARK).touch()
        elif (self.folder / _DAMAGE_MARK).exists():
            (self.folder / _DAMAGE_MARK).unlink()
        return faults

    def _faults(self, *, thorough: bool) -> list[str]:
        try:
            files = self._read_manifest().files
            published = (self.folder / MANIFEST).stat().st_mtime_ns
        except (FileNotFoundError, DamagedFileError):
            return [f"{self.folder / MANIFEST} is missing or unreadable"]
        faults = []
        for name, recorded in files.items():
            path = self.folder / name
            if not path.is_file():
                faults.append(f"{path} is missing")
            elif path.stat().st_size != recorded.bytes or (
                (thorough or path.stat().st_mtime_ns > published) and hash_file(path) != recorded.sha256
            ):
                faults.append(f"{path} is altered")
        return faults


@dataclass(kw_only=True)
class Draft:
    """An artefact in the making: where to write it, and what to report about it.

    `scratch` outlives a failure, for checkpoints, and is deleted when the artefact is published.
    """

    folder: Path
    scratch: Path
    counts: dict[str, int] = field(default_factory=dict)
    drops: list[DropCount] = field(default_factory=list)
    metrics: list[StoredMetric] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
