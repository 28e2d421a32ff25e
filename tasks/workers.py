"""Where heavy tasks run: in this process, on Dask workers of this machine, or on a cluster."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

from prefect import Task
from prefect.utilities.callables import get_call_parameters

from kpipe import settings
from kpipe.encoding.devices import may_have_gpu
from kpipe.errors import InputError
from kpipe.system.parallel import map_ahead, map_on_processes, may_start_processes, n_cores
from kpipe.tasks.faults import current_worker
from kpipe.tasks.reuse import is_only_reusing, stop_if_only_reusing

if TYPE_CHECKING:
    from prefect_dask.task_runners import DaskTaskRunner, PrefectDaskFuture

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")


class Workers:
    """Runs tasks on Dask through `runner`, or with none, in this process. Get one from `workers`."""

    def __init__(self, runner: "DaskTaskRunner | None" = None) -> None:
        self._runner = runner

    def run(self, task: Task[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Run one task, wait for it, and return its result or raise its error."""
        (result,) = self.map(task, [args], **kwargs)
        return result

    def map(self, task: Task[..., R], arguments: Iterable[tuple[Any, ...]], **shared: Any) -> Iterator[R]:
        """Run a task many times, and yield the results in order.

        Args:
            task: The task.
            arguments: The positional arguments of each run. They are drawn only as workers become free.
            shared: The keyword arguments of every run.
        """
        runner = self._runner
        if runner is None:
            return (task(*args, **shared) for args in arguments)
        n_workers = max(1, len(runner.client.nthreads()))  # type: ignore[no-untyped-call]

        def submit(args: tuple[Any, ...]) -> _TaskFuture[R]:
            return _TaskFuture(runner.submit(task, get_call_parameters(task.fn, args, shared)))

        return map_ahead(submit, arguments, 2 * n_workers)


@dataclass(frozen=True)
class _TaskFuture(Generic[R]):
    """Prefect's future for a task on Dask, with the `cancel` that it lacks."""

    future: "PrefectDaskFuture[R]"

    def result(self) -> R:
        return self.future.result()

    def cancel(self) -> None:
        dask_future = self.future.wrapped_future
        if dask_future.client.status == "running":  # a client that has closed has cancelled all it had
            dask_future.cancel()


@contextmanager
def workers(cluster: str | None = None) -> Iterator[Workers]:
    """The workers for a flow's heavy tasks, during the block.

    Args:
        cluster: A Dask scheduler's address, or a number of local workers, where `"0"` means this process.
            By default there is a local worker for each GPU, and so none without a GPU.

    Raises:
        InputError: No scheduler answers at the address.
        ChildProcessError: A task brought down every worker that tried it.
    """
    if is_only_reusing() and cluster in (None, "0"):
        yield Workers()
        return
    stop_if_only_reusing()  # workers that the user asks for must be reached, and they need a server
    if cluster and not cluster.isdecimal():
        with _connected(cluster, address=cluster, client_kwargs={"timeout": 15}) as remote:
            yield remote
        return
    gpus = _gpus()
    n_workers = int(cluster) if cluster else len(gpus)
    if n_workers == 0:
        yield Workers()
        return
    from kpipe.tasks.local_cluster import local_cluster

    with local_cluster(n_workers, gpus) as own, _connected(own.scheduler_address, cluster=own) as local:
        yield local


@contextmanager
def _connected(name: str, /, **runner_options: Any) -> Iterator[Workers]:
    from distributed import KilledWorker
    from prefect_dask.task_runners import DaskTaskRunner

    with DaskTaskRunner(**runner_options) as runner:
        try:
            runner.client  # noqa: B018 (connects)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {name!r}.") from error
        try:
            yield Workers(runner)
        except KilledWorker as error:
            raise ChildProcessError(f"A task brought down every worker that tried it: {error}") from error


def map_within_task(work: Callable[[T], R], items: Iterator[T]) -> Iterator[R]:
    """Like `map`, from inside a task: over this process's cores, or the cluster's workers if they are more.

    A GPU's worker runs one task at a time but has many cores, so it must not keep the work to one.
    """
    cores = n_cores()
    if not current_worker() or (may_start_processes() and cores >= _n_cluster_workers()):
        yield from map_on_processes(work, items, cores) if cores > 1 else map(work, items)
        return
    from distributed import worker_client

    with worker_client() as client:
        ahead = 2 * len(client.nthreads())
        yield from map_ahead(lambda item: client.submit(work, item, pure=False), items, ahead)


def _n_cluster_workers() -> int:
    from distributed import get_client

    return len(get_client().nthreads())


def _gpus() -> list[str]:
    """The GPUs to use, as `CUDA_VISIBLE_DEVICES` names them."""
    if settings.device() not in (None, "cuda") or not may_have_gpu():
        return []
    from kpipe.encoding.hardware import n_usable_gpus

    count = n_usable_gpus()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",")[:count] if visible else list(map(str, range(count)))
