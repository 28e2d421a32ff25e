"""The builds and models that go by one name: earlier, current and held back."""

from dataclasses import dataclass
from typing import Literal

from kpipe.errors import InputError, unknown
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


def versions_to_compare(
    versions: list[Version], name: str, old_id: str | None, new_id: str | None
) -> tuple[Version, Version]:
    """An older and a newer one of the versions of `name`, both builds or both models.

    With no ids they are the current one and the last that was held back, or else the one before and the
    current one. Builds come before models. With `old_id` alone, the other is the current one.

    Raises:
        InputError: If an id is unknown, or there are no two such versions.
    """
    if old_id:
        old = version_with_id(versions, name, old_id)
        alike = [version for version in versions if version.space == old.space]
        new = version_with_id(alike, name, new_id) if new_id else _last(alike, "current")
        if new is None or new == old:
            raise InputError(f"Give the id of another version to compare {old.artifact.key} with.")
        return (new, old) if old.held and not new_id else (old, new)
    for old_state, new_state in (("current", "held back"), ("earlier", "current")):
        for space in SPACES:
            alike = [version for version in versions if version.space == space]
            if (first := _last(alike, old_state)) and (second := _last(alike, new_state)):
                return first, second
    raise InputError(
        f"The store has no two versions of {name!r} to compare. `kpipe gc --keep 2` keeps the one before."
    )


def _last(versions: list[Version], state: str) -> Version | None:
    return next((version for version in reversed(versions) if version.state == state), None)
