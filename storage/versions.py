"""The builds and models that go by one name: earlier, current and held back."""

from dataclasses import dataclass
from typing import Literal

from kpipe.errors import unknown
from kpipe.storage.artifacts import Artifact
from kpipe.storage.held import HeldBack, all_held
from kpipe.storage.names import SPACES, Names, Space, spaces_with
from kpipe.storage.store import Store


@dataclass(frozen=True)
class Version:
    """A build of a corpus, or a model, under its name. `held` is set for one that is held back."""

    space: Space
    artifact: Artifact
    state: Literal["earlier", "current", "held back"]
    held: HeldBack | None = None


def versions_of(store: Store, name: str) -> list[Version]:
    """All versions of the corpus and then of the model with this name, oldest first, stored or not.

    Raises:
        InputError: If nothing has this name, or a record is damaged.
    """
    found = [version for space in SPACES for version in versions_in(Names(store, space), name)]
    if not found:
        spaces_with(store, name)  # raises, with the names that there are
    return found


def versions_in(names: Names, name: str) -> list[Version]:
    """As `versions_of`, for just the corpus or just the model. An unknown name has none."""
    held_back = {
        move.key: Version(names.space, move.artifact(names.store), "held back", held)
        for held in all_held(names.store)
        for move in held.moves
        if (move.space, move.name) == (names.space, name)
    }
    found = []
    if name in names.all():
        *earlier, current = names.history(name)
        found += [Version(names.space, each, "earlier") for each in earlier if each.key not in held_back]
        found.append(Version(names.space, current, "current"))
    return [*found, *held_back.values()]


def version_with_id(versions: list[Version], name: str, start: str) -> Version:
    """The latest of the versions of `name` whose id starts so.

    Raises:
        InputError: If no id starts so, or several do.
    """
    by_id = {version.artifact.key: version for version in versions}
    matches = [version for key, version in by_id.items() if key.startswith(start)]
    if len(matches) != 1:
        raise unknown(f"build or model of {name!r}:", start, by_id)
    return matches[0]
