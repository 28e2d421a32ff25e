"""The names of corpora and models. Each is a pointer that moves atomically and keeps its history."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from kpipe.errors import InputError, unknown
from kpipe.storage.artifacts import Artifact
from kpipe.storage.files import now, read_json
from kpipe.storage.store import Store
from kpipe.system.writing import write_json

Space = Literal["corpus", "model"]

SPACES: tuple[Space, ...] = ("corpus", "model")
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


@dataclass(frozen=True)
class Names:
    store: Store
    space: Space

    def all(self) -> list[str]:
        return sorted(path.stem for path in (self.store.root / "names" / self.space).glob("*.json"))

    def history(self, name: str) -> list[Artifact]:
        """All that the name has pointed at, ending with the current one."""
        if name not in (names := self.all()):
            raise unknown(self.space, name, names)
        entries = read_json(self._path(name))["history"]
        return [Artifact(self.store.root, entry["kind"], entry["key"]) for entry in entries]

    def current(self, name: str) -> Artifact:
        artifact = self.history(name)[-1]
        if not artifact.is_whole():
            raise InputError(
                f"The {self.space} {name!r} has missing or altered files: "
                "see `kpipe verify`, and run its flow again."
            )
        return artifact

    def point(self, name: str, artifact: Artifact) -> None:
        path = self._path(name)
        with self.store.lock("gc"):
            if not artifact.is_whole():
                raise InputError(f"{artifact.key} is no longer whole in the store.")
            earlier = read_json(path)["history"] if path.exists() else []
            history = [entry for entry in earlier if entry["key"] != artifact.key]
            history.append({"kind": artifact.kind, "key": artifact.key, "named_at": now()})
            write_json(path, {"name": name, "key": artifact.key, "history": history})

    def _path(self, name: str) -> Path:
        return self.store.root / "names" / self.space / f"{check_name(name)}.json"


def check_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise InputError(f"{name!r} is no valid name: use up to 100 letters, digits, '.', '_' and '-'.")
    return name


def spaces_with(store: Store, name: str) -> list[Names]:
    """Where the name is in use: among the corpora, the models, or both."""
    spaces = [Names(store, space) for space in SPACES]
    if not (found := [names for names in spaces if name in names.all()]):
        raise unknown("corpus or model", name, sorted({known for names in spaces for known in names.all()}))
    return found
