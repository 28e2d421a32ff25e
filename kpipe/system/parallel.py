"""Keeping every core busy with chunks of work, without oversubscribing any."""

import multiprocessing
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cache
from itertools import chain, islice
from multiprocessing.util import Finalize
from typing import Protocol, TypeVar

from threadpoolctl import ThreadpoolController

from kpipe.system.threads import blas_limited, limit_torch_in_this_thread

T = TypeVar("T")
R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)

IDLE_SECONDS = 60  # after which a worker process ends
THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")
ONE_THREAD = dict.fromkeys(THREAD_VARIABLES, "1")  # a worker process's environment

_MAX_THREADS = 8  # beyond this, Python's own lock is the limit
_THREAD_NAME = "kpipe-map"


class Future(Protocol[R_co]):
    """Work that has been submitted to a pool of threads, processes or Dask workers."""

    def result(self) -> R_co:
        """Wait for the work, and return its result or raise its error."""

    def cancel(self) -> object:
        """Drop the work, if it has not begun."""


def n_cores() -> int:
    """The cores that this process may use, by its affinity, a container's quota and `OMP_NUM_THREADS`."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    if allowed == "1" or (sys.platform == "linux" and len(os.sched_getaffinity(0)) == 1):
        return 1  # without the time that joblib takes to import
    from joblib import cpu_count

    usable: int = cpu_count()
    return max(1, min(usable, int(allowed))) if allowed.isdecimal() else usable


def may_start_processes() -> bool:
    """A daemon may not, and a Dask worker is one unless it is told otherwise."""
    return not multiprocessing.current_process().daemon


@cache
def shut_down_at_exit(pool: Executor) -> None:
    """A child process, such as a Dask worker, would otherwise wait at its end for the pool's idle workers."""
    Finalize(None, pool.shutdown, exitpriority=100)  # before the pool's queues close, at 10


def map_ahead(submit: Callable[[T], Future[R]], items: Iterable[T], ahead: int) -> Iterator[R]:
    """Submit each item, and yield the results in order. On an error, what is still waiting is cancelled.

    Args:
        submit: Starts the work on one item.
        items: Drawn only as results are taken, so there may be more than fit in memory.
        ahead: The most items that are submitted and whose results are not yet taken.
    """
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(submit(item))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def map_on_threads(work: Callable[[T], R], items: Iterator[T]) -> Iterator[R]:
    """Like `map`, on a thread for each core, for work that is partly matrix products.

    Each thread takes whole items, so one's Python steps overlap another's products. A lone item is
    worked on by the calling thread, with all of that thread's cores.
    """
    first_items = list(islice(items, 2))
    is_nested = threading.current_thread().name.startswith(_THREAD_NAME)  # the pool would wait for itself
    if len(first_items) < 2 or is_nested or n_cores() == 1:
        yield from map(work, chain(first_items, items))
        return
    cores = n_cores()
    n_threads = min(cores, _MAX_THREADS)
    first_items += islice(items, n_threads - 2)
    cores_each = cores // len(first_items)
    pool, libraries = _thread_pool(n_threads), ThreadpoolController()

    def limited_work(item: T) -> R:
        limit_torch_in_this_thread(cores_each)
        with blas_limited(libraries, cores_each):
            return work(item)

    yield from map_ahead(
        lambda item: pool.submit(limited_work, item), chain(first_items, items), 4 * n_threads
    )


@cache
def _thread_pool(n_threads: int) -> ThreadPoolExecutor:
    """Its threads never end: a fork just as one ends can leave the child stuck in its first product."""
    return ThreadPoolExecutor(n_threads, _THREAD_NAME)


os.register_at_fork(after_in_child=_thread_pool.cache_clear)


def map_on_processes(work: Callable[[T], R], items: Iterator[T], n_workers: int) -> Iterator[R]:
    """Like `map`, on `n_workers` processes, for work that holds Python's lock.

    The workers stay up for later calls, their models loaded. The calling process does the work itself
    if there is only one item, if `n_workers` is 0, or if it is a daemon and so may start no process.
    """
    from joblib.externals.loky import get_reusable_executor

    first_items = list(islice(items, 2))
    all_items = chain(first_items, items)
    if len(first_items) < 2 or n_workers < 1 or not may_start_processes():
        return map(work, all_items)
    pool = get_reusable_executor(n_workers, timeout=IDLE_SECONDS, env=ONE_THREAD)
    shut_down_at_exit(pool)
    return map_ahead(lambda item: pool.submit(work, item), all_items, ahead=2 * n_workers + 2)
