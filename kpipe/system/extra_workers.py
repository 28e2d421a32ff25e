"""Work that holds Python's lock, shared between the calling process and a worker on each other core.

The caller never waits for a worker to start, and does whatever a worker fails to do. So workers can only
save time, and all goes on where there can be none, as in a serverless function.
"""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, wait
from functools import cache
from itertools import chain, islice
from typing import TypeVar

from kpipe.system import parallel

T = TypeVar("T")
R = TypeVar("R")

MAX_WORKERS = 7
MIN_ITEMS = 4  # fewer are done before a worker has started
_QUEUED_PER_WORKER = 2  # so that each has its next item while the caller is busy
_AHEAD_PER_CORE = 3  # items whose results are not yet taken
_ANSWER_SECONDS = 0.05  # in which a worker that is up already says so


def map_with_extra_workers(
    work: Callable[[T], R], items: Iterator[T], *, in_worker: Callable[[T], R], first_item: T
) -> Iterator[R]:
    """Like `map`, on all cores. A few items go to threads, as do all where no process may be started.

    Args:
        work: What the caller does with an item, on one core.
        items: Drawn only as results are taken.
        in_worker: The same work for another process, and so quick to pickle.
        first_item: A worker is ready once it has done this one, whose result is dropped.
    """
    upcoming = deque(islice(items, MIN_ITEMS))
    n_workers = min(parallel.n_cores() - 1, MAX_WORKERS) if len(upcoming) == MIN_ITEMS else 0
    starts = _start(n_workers, in_worker, first_item) if _may_start() else []
    if all(map(_has_failed, starts)):
        yield from parallel.map_on_threads(work, chain(upcoming, items))
        return
    wait(starts, _ANSWER_SECONDS)
    pending: deque[tuple[T, Future[R]]] = deque()

    def work_here(item: T) -> Future[R]:
        done: Future[R] = Future()
        done.set_result(work(item))
        return done

    def oldest_result() -> R:
        item, future = pending.popleft()
        return (work_here(item) if future.exception() else future).result()

    try:
        while upcoming:
            item = upcoming.popleft()
            upcoming.extend(islice(items, 1))
            n_ready = sum(start.done() and not _has_failed(start) for start in starts)
            n_busy = sum(not future.done() for _, future in pending)
            # The last item is the caller's, which would otherwise only wait.
            if upcoming and n_busy < _QUEUED_PER_WORKER * n_ready:
                pending.append((item, _submit(n_workers, in_worker, item)))
            else:
                while pending and pending[0][1].done():  # now, while the workers have enough to do
                    yield oldest_result()
                pending.append((item, work_here(item)))
            while len(pending) > _AHEAD_PER_CORE * (n_workers + 1):
                yield oldest_result()
        while pending:
            yield oldest_result()
    finally:
        for _, future in pending:
            future.cancel()


def _start(n_workers: int, work: Callable[[T], R], item: T) -> list[Future[R]]:
    """Give each worker a first item. If a worker's death has broken the earlier pool, a new one gets them."""
    starts = [_submit(n_workers, work, item) for _ in range(n_workers)]
    return [_submit(n_workers, work, item) if _has_failed(start) else start for start in starts]


def _may_start() -> bool:
    """A frozen program's executable is no Python: starting it would run the program again."""
    return parallel.may_start_processes() and not getattr(sys, "frozen", False)


def _has_failed(future: Future[R]) -> bool:
    return future.done() and future.exception() is not None


def _submit(n_workers: int, work: Callable[[T], R], item: T) -> Future[R]:
    """A pool that cannot be made, or is broken, gives a future that has failed. The next call tries anew."""
    try:
        return _pool(n_workers).submit(work, item)
    except (OSError, RuntimeError) as error:
        _pool.cache_clear()
        failed: Future[R] = Future()
        failed.set_exception(error)
        return failed


@cache
def _pool(n_workers: int) -> Executor:
    """Not loky's reusable one: the reading of documents, in the same stream, would keep resizing that."""
    from joblib.externals.loky import ProcessPoolExecutor

    pool: Executor = ProcessPoolExecutor(n_workers, timeout=parallel.IDLE_SECONDS, env=parallel.ONE_THREAD)
    parallel.shut_down_at_exit(pool)
    return pool


os.register_at_fork(after_in_child=_pool.cache_clear)
