"""Keeping every core busy with chunks of work, without oversubscribing any."""

import multiprocessing
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

T = TypeVar("T")
R = TypeVar("R")

_MAX_THREADS = 8  # beyond this, Python's own lock is the limit


def n_cores() -> int:
    """The cores that this process may use. `OMP_NUM_THREADS` lowers it, as for torch."""
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(usable, int(allowed))) if allowed.isdecimal() else usable


def map_ahead(submit: Callable[[T], "Future[R]"], items: Iterable[T], ahead: int) -> Iterator[R]:
    """Results in order, with at most `ahead` items submitted and not yet taken."""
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
    """Each thread takes whole items, so one's Python steps overlap another's matrix products.

    A lone item is given all the cores instead.
    """
    head = list(islice(items, min(n_cores(), _MAX_THREADS)))
    if len(head) < 2:
        yield from map(work, chain(head, items))
        return
    with _math_threads(n_cores() // len(head)), ThreadPoolExecutor(len(head)) as pool:
        yield from map_ahead(lambda item: pool.submit(work, item), chain(head, items), 4 * len(head))


def map_on_processes(work: Callable[[T], R], items: Iterator[T], n_workers: int) -> Iterator[R]:
    """For work that holds Python's lock. The workers stay up for later calls, their models loaded."""
    from joblib.externals.loky import get_reusable_executor

    head = list(islice(items, 2))
    if len(head) < 2 or n_workers < 1 or multiprocessing.current_process().daemon:
        return map(work, chain(head, items))
    pool = get_reusable_executor(n_workers, timeout=60, env={"OMP_NUM_THREADS": "1"})
    return map_ahead(lambda item: pool.submit(work, item), chain(head, items), 2 * n_workers + 2)


@contextmanager
def _math_threads(count: int) -> Iterator[None]:
    torch: Any = sys.modules.get("torch")  # a model that has no use for it must not load it
    before = torch and torch.get_num_threads()
    with threadpool_limits(count, user_api="blas"):
        try:
            if torch:
                torch.set_num_threads(count)
            yield
        finally:
            if torch:
                torch.set_num_threads(before)
