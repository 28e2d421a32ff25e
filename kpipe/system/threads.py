"""How many threads torch and NumPy compute on, with no lasting effect on the program that calls kpipe."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController, threadpool_limits

R = TypeVar("R")


class _Shared:
    """What overlapping calls must agree on."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.n_blas_users = 0
        self.undo_blas_limit: Callable[[], object] = lambda: None


_shared = _Shared()


def limit_process(count: int) -> None:
    """From now on, the math libraries that this process has loaded compute on `count` threads."""
    threadpool_limits(count)
    if torch := _loaded_torch():
        torch.set_num_threads(count)


def limit_torch_in_this_thread(count: int) -> None:
    """From now on, what the calling thread asks of torch runs on `count` threads. Others are unaffected."""
    torch = _loaded_torch()
    if not torch:
        return
    with _shared.lock:
        if torch.get_num_threads() == count:
            return
        default = _on_a_new_thread(torch.get_num_threads)
        torch.set_num_threads(count)
        # That has also set the default for threads yet to start. Another thread can set it back.
        _on_a_new_thread(lambda: torch.set_num_threads(default))


@contextmanager
def torch_on_one_thread() -> Iterator[None]:
    """For many small steps: they gain little from more threads, and on busy cores wait long for each."""
    before = _loaded_torch().get_num_threads()
    limit_torch_in_this_thread(1)
    try:
        yield
    finally:
        limit_torch_in_this_thread(before)


@contextmanager
def blas_limited(libraries: ThreadpoolController, count: int) -> Iterator[None]:
    """NumPy computes on `count` threads during the block.

    The setting is the whole process's. So of blocks that overlap, the first sets it and the last undoes it.
    """
    shared = _shared

    def set_limit() -> None:
        shared.undo_blas_limit = libraries.select(user_api="blas").limit(limits=count).restore_original_limits

    # While the thread that set a limit lives, threadpoolctl lets no other thread change it.
    with shared.lock:
        if shared.n_blas_users == 0:
            _on_a_new_thread(set_limit)
        shared.n_blas_users += 1
    try:
        yield
    finally:
        with shared.lock:
            shared.n_blas_users -= 1
            if shared.n_blas_users == 0:
                _on_a_new_thread(shared.undo_blas_limit)


def blas_on_one_thread() -> AbstractContextManager[None]:
    """For NumPy's many small products, as `torch_on_one_thread` is for torch's."""
    libraries = _blas_libraries()
    is_on_one = all(library.num_threads == 1 for library in libraries.lib_controllers)
    return nullcontext() if is_on_one and not _shared.n_blas_users else blas_limited(libraries, 1)


@cache
def _blas_libraries() -> Any:
    """Finding them takes milliseconds. NumPy's is loaded by the time of the first call."""
    return ThreadpoolController().select(user_api="blas")


def _on_a_new_thread(action: Callable[[], R]) -> R:
    results: list[R] = []
    thread = threading.Thread(target=lambda: results.append(action()))
    thread.start()
    thread.join()
    return results[0]


def _loaded_torch() -> Any:
    """None if torch has not been imported: a model that has no use for it must not load it."""
    return sys.modules.get("torch")


def _after_fork() -> None:
    """A forked child lacks its parent's OpenMP threads, and would wait for them for ever."""
    global _shared
    _shared = _Shared()
    if _loaded_torch():
        limit_process(1)


os.register_at_fork(after_in_child=_after_fork)
