"""Keeping a GPU busy: other processes, the feeders, do the work on a CPU before and after it."""

import os
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from kpipe.system.imports import import_spacy_alone
from kpipe.system.parallel import IDLE_SECONDS, ONE_THREAD, map_ahead, n_cores, shut_down_at_exit
from kpipe.system.threads import blas_limited, limit_torch_in_this_thread

Item = TypeVar("Item")
Kept = TypeVar("Kept")
Inputs = TypeVar("Inputs")
Outputs = TypeVar("Outputs")
Result = TypeVar("Result")

_MAX_FEEDERS = 32  # beyond this, the process that they feed is the limit


def n_feeders() -> int:
    """One for each core that this process may use, less one for itself."""
    return min(n_cores() - 1, _MAX_FEEDERS)


def map_around_device(
    items: Iterator[Item],
    *,
    before: Callable[[Item], tuple[Kept, Inputs]],
    on_device: Callable[[Inputs], Outputs],
    after: Callable[[Kept, Outputs], Result],
    n_workers: int,
    spacy_needs_torch: bool,
) -> Iterator[Result]:
    """Take each item through three steps, with many items under way at once.

    Args:
        items: Drawn only a little ahead of the results.
        before: Runs in a feeder. It gives what `after` needs, and what `on_device` does.
        on_device: Runs on one thread of this process, so also while the caller works on a result.
        after: Runs in a feeder. Like `before`, it is pickled once, and loaded once by each feeder.
        n_workers: The number of feeders. They stay up for later calls, until idle for a minute.
        spacy_needs_torch: Whether the spaCy pipeline that those steps use might run on torch.

    Yields:
        What `after` gave for each item, in order.

    Raises:
        BrokenExecutor: If a feeder was killed. The next call starts new ones.
    """
    feeders, libraries = _feeders(n_workers, spacy_needs_torch), ThreadpoolController()
    n_under_way = 2 * n_workers + 2

    def on_one_core(inputs: Inputs) -> Outputs:
        limit_torch_in_this_thread(1)
        with blas_limited(libraries, 1):
            return on_device(inputs)

    with (
        TemporaryDirectory(prefix="kpipe-feeders-") as folder,
        ThreadPoolExecutor(1, "kpipe-device") as device,
        ThreadPoolExecutor(n_under_way, "kpipe-feed") as waiters,
    ):
        steps = Path(folder, "steps.pickle")
        steps.write_bytes(_pickled({"before": before, "after": after}))

        def through_the_steps(item: Item) -> Result:
            kept, inputs = feeders.submit(_run_before, steps, item).result()
            outputs = device.submit(on_one_core, inputs).result()
            result: Result = feeders.submit(_run_after, steps, kept, outputs).result()
            return result

        try:
            yield from map_ahead(lambda item: waiters.submit(through_the_steps, item), items, n_under_way)
        except BrokenExecutor:
            _feeders.cache_clear()
            raise


@cache
def _feeders(n_workers: int, spacy_needs_torch: bool) -> Executor:
    from joblib.externals.loky import ProcessPoolExecutor

    pool: Executor = ProcessPoolExecutor(
        n_workers,
        timeout=IDLE_SECONDS,
        initializer=None if spacy_needs_torch else import_spacy_alone,
        env=ONE_THREAD | {"CUDA_VISIBLE_DEVICES": ""},
    )
    shut_down_at_exit(pool)
    return pool


os.register_at_fork(after_in_child=_feeders.cache_clear)


def _pickled(steps: dict[str, Any]) -> bytes:
    """With cloudpickle, which can also send a labeller that a user's script or notebook defines."""
    from joblib.externals.loky.backend.reduction import dumps

    return bytes(dumps(steps))


def _run_before(steps: Path, item: object) -> tuple[bytes, Any]:
    """What is kept stays pickled on its way through the caller's process, which has no time to spare."""
    kept, inputs = _load_steps(steps)["before"](item)
    return pickle.dumps(kept), inputs


def _run_after(steps: Path, kept: bytes, outputs: object) -> Any:
    return _load_steps(steps)["after"](pickle.loads(kept), outputs)


@lru_cache(maxsize=2)
def _load_steps(path: Path) -> Any:
    return pickle.loads(path.read_bytes())
