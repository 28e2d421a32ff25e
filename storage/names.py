"""The names of corpora and models. Each is a pointer that moves atomically and keeps its history."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from kpipe.errors import InputError, unknown
from kpipe.storage.artifacts import Artifact
from kpipe.storage.files import DamagedFileError, now, read_record, write_record
from kpipe.storage.store import Store
from kpipe.system.progress import say

Space = Literal["corpus", "model"]

SPACES: tuple[Space, ...] = ("corpus", "model")
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


@dataclass(frozen=True)
class Entry:
    """A build or model that a name has pointed at."""

    kind: str
    key: str
    named_at: str
    source: str | None = None  # where it came from, such as a file's path; stores of format 1 have none


@dataclass(frozen=True)
class _Pointer:
    name: str
    key: str
    history: list[Entry]

    def __post_init__(self) -> None:
        if not self.history or self.history[-1].key != self.key:
            raise ValueError("its history does not end with its key")


@dataclass(frozen=True)
class Names:
    """The names of a store's corpora, or those of its models."""

    store: Store
    space: Space

    def all(self) -> list[str]:
        """Every name, sorted."""
        return sorted(path.stem for path in (self.store.root / "names" / self.space).glob("*.json"))

    def entries(self, name: str) -> list[Entry]:
        """All that the name has pointed at, ending with the current one.

        Raises:
            InputError: If there is no such name, or its pointer is damaged.
        """
        if not NAME.fullmatch(name) or not self._path(name).exists():
            raise unknown(self.space, name, self.all())
        advice = f"Run the flow that made the {self.space} {name!r} again."
        return read_record(self._path(name), _Pointer, advice).history

    def history(self, name: str) -> list[Artifact]:
        """The artefacts of `entries`, whether or not they are still in the store."""
        return [Artifact(self.store.root, entry.kind, entry.key) for entry in self.entries(name)]

    def current(self, name: str) -> Artifact:
        """The build or model that the name means now.

        Raises:
            InputError: If there is no such name, or one of its files is missing or altered.
        """
        artifact = self.history(name)[-1]
        if not artifact.is_whole():
            raise InputError(
                f"The {self.space} {name!r} has missing or altered files: {artifact.describe_damage()}. "
                "See `kpipe verify`, and run its flow again."
            )
        return artifact

    def latest(self, name: str) -> Artifact | None:
        """What the name points at, whole or not. None if it is new, or its pointer is damaged."""
        with suppress(InputError):
            return self.history(name)[-1]
        return None

    def point(self, name: str, artifact: Artifact, source: str | None = None) -> None:
        """Make the name mean this artefact. A damaged pointer is replaced, and its history lost.

        Args:
            name: A new or existing name.
            artifact: A whole build or model.
            source: Where it came from. By default, what the name's history has for it.

        Raises:
            InputError: If the name is not valid, or the artefact is not whole.
        """
        with self.store.lock("gc"):
            if not artifact.is_whole():
                raise InputError(f"{artifact.key} is no longer whole in the store.")
            history = {entry.key: entry for entry in self._readable_entries(name)}
            earlier = history.pop(artifact.key, None)
            if source is None and earlier:
                source = earlier.source
            entry = Entry(artifact.kind, artifact.key, now(), source)
            write_record(self._path(name), _Pointer(name, artifact.key, [*history.values(), entry]))

    def forget(self, name: str) -> None:
        """Delete the name with its history. What it pointed at stays, for the caller to free."""
        self._path(name).unlink(missing_ok=True)

    def _readable_entries(self, name: str) -> list[Entry]:
        try:
            return self.entries(name) if self._path(name).exists() else []
        except DamagedFileError as error:
            say(f"{error.path} was damaged, and is written anew with no history.")
            return []

    def _path(self, name: str) -> Path:
        return self.store.root / "names" / self.space / f"{check_name(name)}.json"


def check_name(name: str) -> str:
    """Return the name, or raise `InputError` if no corpus or model may have it."""
    if not NAME.fullmatch(name):
        raise InputError(f"{name!r} is no valid name: use up to 100 letters, digits, '.', '_' and '-'.")
    return name


def name_key(space: Space, name: str) -> str:
    """What stands for a name among the store's locks, and among a run's pins."""
    return f"{space}-{check_name(name)}"


def every_name(store: Store) -> list[tuple[Names, str]]:
    """The names of all corpora and models, each after its space."""
    spaces = [Names(store, space) for space in SPACES]
    return [(names, name) for names in spaces for name in names.all()]


def spaces_with(store: Store, name: str) -> list[Names]:
    """Where the name is in use: among the corpora, the models, or both. If nowhere, raise `InputError`."""
    known = every_name(store)
    found = [names for names, other in known if other == name]
    if not found:
        raise unknown("corpus or model", name, sorted({other for _, other in known}))
    return found
