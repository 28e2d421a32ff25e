"""Choosing, looking up and moving the names of corpora and models."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field

from filelock import Timeout
from prefect import runtime

from kpipe.corpus.leftovers import share_a_text
from kpipe.errors import InputError
from kpipe.extraction.registry import BUILT_IN
from kpipe.storage.artifacts import Artifact
from kpipe.storage.files import DamagedFileError
from kpipe.storage.held import HeldBackError, Move, explain, hold_back, move_together
from kpipe.storage.names import Names, Space, name_key
from kpipe.storage.store import Store
from kpipe.system.progress import say
from kpipe.tasks.guard import Gold, objections
from kpipe.tasks.reuse import is_deployed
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

    def publish(self, artifact: Artifact, gold: Gold | None = None) -> None:
        """Point the name at the finished build or model. In a deployed run, it must pass the guard.

        Raises:
            HeldBackError: If it does not.
        """
        with publishing(is_guarded=is_deployed()) as results:
            results.add(self, artifact, gold)


@dataclass
class Results:
    """What a run has made, and the guard's objections to it. Get one from `publishing`."""

    is_guarded: bool
    moves: list[Move] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)

    def add(self, claim: Claim, artifact: Artifact, gold: Gold | None = None) -> None:
        """Note that the claimed name is to mean this build or model. `gold` is as for `objections`."""
        names = Names(Store(artifact.root), claim.space)
        if claim.is_default and claim.space == "corpus":
            _check_uncertain_source(names, claim.name, artifact)
        self.moves.append(Move(claim.space, claim.name, artifact.kind, artifact.key, claim.source.location))
        current = names.latest(claim.name)
        if self.is_guarded and current and current != artifact:
            self.reasons += objections(claim.name, current, artifact, gold or {})


@contextmanager
def publishing(*, is_guarded: bool) -> Iterator[Results]:
    """Make all that the block adds current together, when it ends, or none of it.

    Args:
        is_guarded: Whether each result is first compared with the one that it would replace.

    Raises:
        HeldBackError: If the guard objects to one of them. All are then kept, for `kpipe use` to accept.
    """
    results = Results(is_guarded)
    try:
        yield results
    except InputError as error:
        if not results.reasons or not any(move.space == "corpus" for move in results.moves):
            raise
        # A corpus that has lost its documents may be too small to train on. The loss is the news.
        results.reasons.append(f"The run could not go on from there: {error}")
    publish(results.moves, results.reasons)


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


def claim_model_of(corpus: Claim, source: Source) -> AbstractContextManager[Claim]:
    """As `claim_name`, for a model that is named after a claimed corpus. It is a default name if that is."""
    if corpus.is_default:
        default_name("model", source, "corpus", corpus.name)
    return claim_name("model", source.default_name, source)


def default_name(space: Space, source: Source, parameter: str | None = None, value: str | None = None) -> str:
    """The name of what is made from this source, if the user gives none.

    Raises:
        InputError: If that name belongs to something from another source. It advises giving the flow's
            `parameter`, by default `corpus` or `name`, another name or else `value`, by default that one.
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
            raise _name_taken(space, name, "a source that the store has no record of", parameter, value)
        if owner.location != source.location:
            made_from = owner.location if owner.is_certain else "another source"
            raise _name_taken(space, name, made_from, parameter, value)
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


def _name_taken(
    space: Space, name: str, owner: str, parameter: str | None = None, value: str | None = None
) -> InputError:
    parameter = parameter or _PARAMETERS[space]
    return InputError(
        f"There is already a {space} {name!r}, made from {owner}. "
        f"Give this one a name with `-p {parameter}=…`, "
        f"or replace that one with `-p {parameter}={value or name}`."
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
def publish(moves: list[Move], reasons: list[str]) -> None:
    """Move the names. With any reason against that, hold the results back and raise `HeldBackError`."""
    store = Store.open()
    if not reasons:
        move_together(store, moves)
        return
    changes = [move for move in moves if move.names(store).latest(move.name) != move.artifact(store)]
    hold_back(store, changes, reasons)
    raise HeldBackError(explain(changes, reasons))
