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
    """A handle on one stage's output, which may or may not be in the store: see `is_whole`."""

    root: Path  # of its store
    kind: str
    key: str

    @property
    def folder(self) -> Path:
        """Where its files lie. It is named as a Hive partition, so that DuckDB can skip it by its key."""
        return self.root / "artifacts" / self.kind / f"key={self.key}"

    @cached_property
    def manifest(self) -> Manifest:
        """What it holds and how it was made.

        Raises:
            DamagedFileError: If the manifest is missing or damaged.
        """
        return self._read_manifest()

    def _read_manifest(self) -> Manifest:
        path, advice = self.folder / MANIFEST, "Run the flow that made it again."
        manifest = read_record(path, Manifest, advice)
        if manifest.key != self.key:
            raise DamagedFileError(path, f"damaged (it is the manifest of {manifest.key})", advice)
        return manifest

    def has_manifest(self) -> bool:
        """Whether its manifest is there and can be read."""
        try:
            self._read_manifest()
        except DamagedFileError:
            return False
        return True

    @property
    def inputs(self) -> list["Artifact"]:
        """What it was made from, in the order of its stage's arguments."""
        return [Artifact(self.root, used.kind, used.key) for used in self.manifest.inputs]

    def files(self, pattern: str = "*") -> list[Path]:
        """The files that its manifest lists, sorted, or those of them that match a glob."""
        return [self.folder / name for name in self.manifest.files if Path(name).match(pattern)]

    def copy_to(self, folder: Path) -> None:
        """Copy its files, without the manifest, into a new folder. They get the permissions of new files."""
        ignore = shutil.ignore_patterns(MANIFEST)
        shutil.copytree(self.folder, folder, ignore=ignore, copy_function=shutil.copyfile)

    def is_whole(self) -> bool:
        """Whether it can be used. This reads only the files that were touched after they were published."""
        try:
            manifest = self._read_manifest()
        except DamagedFileError:
            return False
        if manifest.is_emptied or (self.folder / _DAMAGE_MARK).exists():
            return False
        return not self._file_faults(manifest, hash_all=False)

    def faults(self) -> list[str]:
        """What is missing or altered, by every file's hash: a line for each file."""
        try:
            return self._file_faults(self._read_manifest(), hash_all=True)
        except DamagedFileError as error:
            return [f"{error.path} is {error.cause}"]

    def describe_damage(self) -> str:
        """Why it is not whole, for an error's message."""
        return next(iter(self.faults()), f"`kpipe verify` last found a fault in {self.folder}")

    def verify(self) -> list[str]:
        """Its `faults`. If it has any, it is marked so that `is_whole` knows of them too."""
        faults = self.faults()
        if faults and self.folder.exists():
            (self.folder / _DAMAGE_MARK).touch()
        elif (self.folder / _DAMAGE_MARK).exists():
            (self.folder / _DAMAGE_MARK).unlink()
        return faults

    def _file_faults(self, manifest: Manifest, *, hash_all: bool) -> list[str]:
        faults = []
        for name, recorded in manifest.files.items():
            path = self.folder / name
            try:
                status = path.stat()
                is_touched = status.st_mtime_ns > (self.folder / MANIFEST).stat().st_mtime_ns
                is_altered = status.st_size != recorded.bytes
                if not is_altered and (hash_all or is_touched):
                    is_altered = hash_file(path) != recorded.sha256
            except (FileNotFoundError, IsADirectoryError):
                faults.append(f"{path} is missing")
                continue
            if is_altered:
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
