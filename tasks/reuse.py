"""Trying a run with no Prefect server, which takes longer to start than a run with nothing to do.

Such a run may only reuse. It stops at the first thing that it would have to make, and is then begun again
as a Prefect flow. So all real work is still done by Prefect's tasks.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from prefect import runtime
from prefect.settings import PREFECT_SERVER_ALLOW_EPHEMERAL_MODE, temporary_settings

_is_only_reusing = ContextVar("is_only_reusing", default=False)


class WorkToDo(BaseException):
    """Stops a run that may only reuse. It is no error, so no handler of errors sees it."""


@contextmanager
def only_reusing() -> Iterator[None]:
    """During the block, flows and tasks are plain functions, and raise `WorkToDo` rather than work."""
    token = _is_only_reusing.set(True)
    try:
        # Or else a call to Prefect's API would start a server with no credential, on the user's database.
        with temporary_settings({PREFECT_SERVER_ALLOW_EPHEMERAL_MODE: False}):
            yield
    finally:
        _is_only_reusing.reset(token)


def is_only_reusing() -> bool:
    """Whether this is within `only_reusing`."""
    return _is_only_reusing.get()


def is_deployed() -> bool:
    """Whether the current run is a deployment's. Prefect would ask the server that of any other."""
    return not is_only_reusing() and bool(runtime.deployment.id)


def stop_if_only_reusing() -> None:
    """Raise `WorkToDo` within `only_reusing`. Call it before any real work."""
    if is_only_reusing():
        raise WorkToDo
