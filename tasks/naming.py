"""Looking up and moving the names of corpora and models."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import Timeout
from prefect import runtime

from kpipe.errors import InputError
from kpipe.extraction.registry import BUILT_IN
from kpipe.storage.artifacts import Artifact
from kpipe.storage.names import Names, Space, check_name
from kpipe.storage.store import Store
from kpipe.system.progress import say
from kpipe.tasks.stages import step


def name_after(source: str) -> str:
    """`dumps/enwiki-2022-07.xml.bz2` as `enwiki-2022-07`; a glob as its last plain part."""
    plain = source if Path(source).exists() else re.split(r"[*?\[]", source)[0]
    stem = re.sub(r"(\.[A-Za-z][\w-]*)+$", "", Path(plain).expanduser().resolve().name)
    return re.sub(r"[^A-Za-z0-9._-]+", "-", stem).strip("._-")[:100] or "corpus"


@contextmanager
def holding(space: Space, name: str) -> Iterator[None]:
    """Runs that make the same name take turns, so an older one never overwrites a newer."""
    if space == "model" and name in BUILT_IN:
        raise InputError(f"{name!r} is a built-in model. Give yours another `name`.")
    lock = Store.open().lock(f"{space}-{check_name(name)}")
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
    store = Store.open()
    names = Names(store, "corpus")
    store.pin(runtime.flow_run.id, [names.history(corpus)[-1].key for corpus in corpora])
    return list(dict.fromkeys(map(names.current, corpora)))


@step
def publish(space: Space, name: str, artifact: Artifact) -> None:
    Names(Store(artifact.root), space).point(name, artifact)
