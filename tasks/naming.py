"""Choosing, looking up and moving the names of corpora and models."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from filelock import Timeout
from prefect import runtime

from kpipe.corpus.leftovers import share_a_text
from kpipe.errors import InputError
from kpipe.extraction.registry import BUILT_IN
from kpipe.storage.artifacts import Artifact
from kpipe.storage.files import DamagedFileError
from kpipe.storage.names import Names, Space, name_key
from kpipe.storage.store import Store
from kpipe.system.progress import say
from kpipe.tasks.sources import SAMPLE, Source, source_of
from kpipe.tasks.stages import step

_PARAMETERS = {"corpus": "corpus", "model": "name"}  # that give a name in each space


@dataclass(frozen=True)
class Claim:
    """A name that this run may point at what it makes. Get one from `claim_name`."""

    space: Space
    name: str
    source: Source
    is_default: bool

    def publish(self, artifact: Artifact) -> None:
        """Point the name at the finished build or model."""
        if self.is_default and self.space == "corpus":
            _check_uncertain_source(Names(Store(artifact.root), self.space), self.name, artifact)
        publish(self.space, self.name, artifact, self.source.location)


@contextmanager
def claim_name(space: Space, name: str | None, source: Source) -> Iterator[Claim]:
    """Choose and lock the name of what the block makes.

    Args:
        space: `corpus` or `model`.
        name: The user's choice, which replaces whatever has that name. None is for the source's default.
        source: What the corpus or model is made from.

    Raises:
        InputError: If the default name belongs to something from another source.
    """
    chosen = name or default_name(space, source)
    with lock_name(space, chosen):
        if name is None:
            default_name(space, source)  # again, since another run may have taken it meanwhile
        yield Claim(space, chosen, source, is_default=name is None)


def default_name(space: Space, source: Source, parameter: str | None = None) -> str:
    """The name of what is made from this source, if the user gives none.

    Raises:
        InputError: If that name belongs to something from another source. It advises giving the flow's
            `parameter`, by default `corpus` or `name`.
    """
    names, name = Names(Store.open(), space), source.default_name
    # Commands with no parameters mean the built-in sample by `sample`, so no other source may take it.
    if (space, name) == ("corpus", SAMPLE) and source.location != SAMPLE:
        owner = source_of(names, name) if name in names.all() else None
        if owner is None or owner.location != source.location:
            name = f"my-{SAMPLE}"
    if name in names.all():
        owner = source_of(names, name)
        if owner is None:
            raise _name_taken(space, name, "a source that the store has no record of", parameter)
        if owner.location != source.location:
            raise _name_taken(
                space, name, owner.location if owner.is_certain else "another source", parameter
            )
    return name


def _check_uncertain_source(corpora: Names, name: str, build: Artifact) -> None:
    """The same relative path may be another file in another folder. The same file shares some text."""
    owner = source_of(corpora, name) if name in corpora.all() else None
    if owner is None or owner.is_certain:
        return
    with suppress(DamagedFileError):  # this run mends it
        earlier, texts = corpora.history(name)[-1].inputs[0], build.inputs[0]
        scratch = corpora.store.work_folder(runtime.flow_run.id)
        if earlier.is_whole() and not share_a_text(earlier.files(), texts.files(), scratch):
            raise _name_taken("corpus", name, "a source that has no text in common with this one")


def _name_taken(space: Space, name: str, owner: str, parameter: str | None = None) -> InputError:
    parameter = parameter or _PARAMETERS[space]
    return InputError(
        f"There is already a {space} {name!r}, made from {owner}. "
        f"Give this one a name with `-p {parameter}=…`, or replace that one with `-p {parameter}={name}`."
    )


@contextmanager
def lock_name(space: Space, name: str) -> Iterator[None]:
    """Make runs that make the same name take turns, so that an older one never overwrites a newer.

    Raises:
        InputError: If the name is not valid, or is a built-in model's.
    """
    if space == "model" and name in BUILT_IN:
        raise InputError(f"{name!r} is a built-in model. Give yours another `name`.")
    store = Store.open()
    store.pin(runtime.flow_run.id, [name_key(space, name)])  # tells `kpipe gc` what a failed run was for
    lock = store.lock(name_key(space, name))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say(f"Waiting for another run that is making the {space} {name!r}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@step
def find_builds(corpora: list[str]) -> list[Artifact]:
    """The current builds of these corpora, each once. They are kept until this run completes.

    Raises:
        InputError: If a corpus is unknown or damaged.
    """
    store = Store.open()
    names = Names(store, "corpus")
    for corpus in corpora:
        store.pin(runtime.flow_run.id, [names.history(corpus)[-1].key, name_key("corpus", corpus)])
    return list(dict.fromkeys(map(names.current, corpora)))


@step
def publish(space: Space, name: str, artifact: Artifact, source: str | None = None) -> None:
    """Point a name at a build or model, and note where it came from."""
    Names(Store(artifact.root), space).point(name, artifact, source)
