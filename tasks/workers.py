"""Where heavy tasks run: in this process, on Dask workers of this machine, or on a cluster."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from prefect import Task
from prefect.utilities.callables import get_call_parameters

from kpipe import settings
from kpipe.errors import InputError
from kpipe.system.parallel import map_ahead, map_on_processes, n_cores
from kpipe.tasks.faults import current_worker

if TYPE_CHECKING:
    from prefect_dask.task_runners import DaskTaskRunner

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")


class Workers:
    """Runs tasks in this process, or through `runner`."""

    def __init__(self, runner: "DaskTaskRunner | None" = None) -> None:
        self._runner = runner

    def run(self, task: Task[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        (result,) = self.map(task, [args], **kwargs)
        return result

    def map(self, task: Task[..., R], arguments: Iterable[tuple[Any, ...]], **shared: Any) -> Iterator[R]:
        """The results in order. Arguments are drawn only as workers become free."""
        if not (runner := self._runner):
            return (task(*args, **shared) for args in arguments)
        n_workers = max(1, len(runner.client.nthreads()))  # type: ignore[no-untyped-call]

        def submit(args: tuple[Any, ...]) -> Any:
            return runner.submit(task, get_call_parameters(task.fn, args, shared))

        return map_ahead(submit, arguments, 2 * n_workers)


@contextmanager
def workers(cluster: str | None = None) -> Iterator[Workers]:
    """`cluster` is a scheduler's address or a number of local workers. By default, one for each GPU."""
    gpus = _gpus() if cluster is None or cluster.isdecimal() else []
    if cluster == "0" or not (cluster or gpus):
        yield Workers()
        return
    import dask.config
    from distributed import KilledWorker
    from prefect_dask.task_runners import DaskTaskRunner

    # A worker that is no daemon may start the processes that feed its GPU.
    with dask.config.set({"distributed.worker.daemon": False, "logging.distributed": "error"}):
        if cluster and not cluster.isdecimal():
            runner = DaskTaskRunner(address=cluster, client_kwargs={"timeout": 15})
        else:
            runner = DaskTaskRunner(**_local_cluster(int(cluster or len(gpus)), gpus))
        with runner:
            try:
                runner.client  # noqa: B018 (connects)
            except (OSError, ValueError) as error:
                raise InputError(f"No Dask scheduler answers at {cluster!r}.") from error
            try:
                yield Workers(runner)
            except KilledWorker as error:
                raise ChildProcessError(f"A task brought down every worker that tried it: {error}") from error


def map_within_task(work: Callable[[T], R], items: Iterator[T]) -> Iterator[R]:
    """From inside a task, spread work over the cluster's workers, or else over this machine's cores."""
    if not current_worker():
        yield from map_on_processes(work, items, n_cores() if n_cores() > 1 else 0)
        return
    from distributed import worker_client

    with worker_client() as client:
        ahead = 2 * len(client.nthreads())
        yield from map_ahead(lambda item: client.submit(work, item, pure=False), items, ahead)


def _gpus() -> list[str]:
    """The GPUs to use, as `CUDA_VISIBLE_DEVICES` names them."""
    if settings.device() not in (None, "cuda") or version("torch").endswith("+cpu"):
        return []
    import torch

    count = torch.cuda.device_count()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",")[:count] if visible else list(map(str, range(count)))


def _local_cluster(n_workers: int, gpus: list[str]) -> dict[str, Any]:
    from distributed import Nanny, Scheduler, SpecCluster

    def worker(i: int) -> dict[str, Any]:
        threads = str(max(1, n_cores() // n_workers))
        env = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), threads)
        env |= {"CUDA_VISIBLE_DEVICES": gpus[i % len(gpus)]} if gpus else {}
        # Dask's malloc setting hands freed memory back at once, which slows torch.
        env["MALLOC_TRIM_THRESHOLD_"] = str(1 << 28)
        options = {"nthreads": 1, "memory_limit": 0, "env": env, "silence_logs": logging.ERROR}
        return {"cls": Nanny, "options": options | loopback}

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    return {
        "cluster_class": SpecCluster,
        "cluster_kwargs": {
            "scheduler": {"cls": Scheduler, "options": {"port": 0, "dashboard": False, **loopback}},
            "workers": {i: worker(i) for i in range(n_workers)},
            "silence_logs": logging.ERROR,
        },
    }
