"""Moving several names together, or holding all of them back until the user accepts the results."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import cast

from kpipe.errors import InputError
from kpipe.storage.artifacts import Artifact
from kpipe.storage.files import DamagedFileError, now, read_record, write_record
from kpipe.storage.names import Names, Space, name_key
from kpipe.storage.store import Store
from kpipe.system.hashing import hash_json

_CUT_OFF = "A run was cut off while it moved these names."


class HeldBackError(InputError):
    """A run's results are kept, but are not current. The message says why, and how to accept them."""


@dataclass(frozen=True)
class Move:
    """A name, and the build or model that it is to mean. The fields are as in `Names.point`."""

    space: str
    name: str
    kind: str
    key: str
    source: str | None = None

    @property
    def name_key(self) -> str:
        """What stands for its name among locks and pins."""
        return name_key(cast("Space", self.space), self.name)

    def artifact(self, store: Store) -> Artifact:
        """The build or model."""
        return Artifact(store.root, self.kind, self.key)

    def names(self, store: Store) -> Names:
        """The names that its own is one of."""
        return Names(store, cast("Space", self.space))


@dataclass(frozen=True)
class HeldBack:
    """The results of one run that are kept but not current, as a file in `held/` has them."""

    moves: list[Move]
    reasons: list[str]
    held_at: str


def hold_back(store: Store, moves: list[Move], reasons: list[str]) -> None:
    """Keep these results, also from `kpipe gc`, until one of their names moves or is removed."""
    path = store.root / "held" / f"{hash_json(list(map(asdict, moves)))[:20]}.json"
    with store.lock("gc"):
        write_record(path, HeldBack(moves, reasons, now()))


def explain(moves: list[Move], reasons: list[str]) -> str:
    """What to tell the user of results that are held back. The last line accepts them all."""
    kept = ", ".join(f"the {move.space} {move.name!r} ({move.key})" for move in moves)
    shown = next((move for move in moves if move.space == "corpus"), moves[-1])
    return (
        f"Held back. {' '.join(reasons)}\n"
        f"Kept, but not made current: {kept}.\n"
        f"To see what differs: kpipe diff {shown.name}\n"
        f"To accept it: kpipe use {shown.name} {shown.key}"
    )


def move_together(store: Store, moves: list[Move]) -> None:
    """Point all the names, and give up what was held back for any of them.

    Raises:
        InputError: If one of the builds or models is not whole. No name has moved then.
    """
    for move in moves:
        if not move.artifact(store).is_whole():
            raise InputError(f"{move.key} is no longer whole in the store.")
    if len(moves) > 1:  # should this process die halfway, `kpipe use` shows it and moves the rest
        hold_back(store, moves, [_CUT_OFF])
    for move in moves:
        move.names(store).point(move.name, move.artifact(store), move.source)
    give_up(store, {move.name_key for move in moves})


def give_up(store: Store, name_keys: set[str]) -> None:
    """Forget all that is held back together with one of these names, so that `kpipe gc` may free it."""
    for path in held_files(store):
        with suppress(DamagedFileError):  # gone meanwhile, or left for `kpipe verify` to name
            if any(move.name_key in name_keys for move in read_held(path).moves):
                path.unlink(missing_ok=True)


def all_held(store: Store) -> list[HeldBack]:
    """All that is held back, oldest first.

    Raises:
        DamagedFileError: If a record cannot be read.
    """
    found = []
    for path in held_files(store):
        try:
            found.append(read_held(path))
        except DamagedFileError:
            if path.exists():  # or else it has just been accepted
                raise
    return sorted(found, key=lambda held: held.held_at)


def held_files(store: Store) -> list[Path]:
    """The records of what is held back."""
    return sorted(store.root.glob("held/*.json"))


def read_held(path: Path) -> HeldBack:
    """One of the `held_files`. Raises `DamagedFileError` if it is missing or damaged."""
    return read_record(path, HeldBack, "Delete it, and run the flow that was held back again.")
