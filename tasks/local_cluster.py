"""A Dask cluster on this machine, which only the process that starts it can use."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

import dask.config
from distributed import Nanny, Scheduler, Security, SpecCluster

from kpipe.system.parallel import THREAD_VARIABLES, n_cores
from kpipe.system.threads import limit_process

_CONFIG: dict[str, Any] = {
    "logging.distributed": "error",
    # A worker that is no daemon may start the processes that feed its GPU.
    "distributed.worker.daemon": False,
    # By default a worker that takes 15 seconds to restart is closed for good, and its tasks wait for ever.
    "distributed.deploy.lost-worker-timeout": "1h",
    # Dask's defaults here are one thread, and a malloc setting that slows torch.
    "distributed.nanny.pre-spawn-environ": {},
    # These pages, with their logs and their proxy, would ask nobody for a credential.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


@contextmanager
def local_cluster(n_workers: int, gpus: list[str]) -> Iterator[SpecCluster]:
    """Run a scheduler and its workers during the block. The workers share the cores equally.

    A scheduler or a worker runs any code that it is sent. So each connection needs a TLS key, which is
    made for this cluster alone.

    Args:
        n_workers: The number of worker processes. Each runs one task at a time.
        gpus: The GPUs to deal out to the workers, as `CUDA_VISIBLE_DEVICES` names them.
    """
    security = Security.temporary()
    private = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "protocol": "tls",
        "security": security,
    }
    n_threads = max(1, n_cores() // n_workers)

    def worker(index: int, scratch: str) -> dict[str, Any]:
        variables = dict.fromkeys(THREAD_VARIABLES, str(n_threads))
        if gpus:
            variables["CUDA_VISIBLE_DEVICES"] = gpus[index % len(gpus)]
        options = {
            "nthreads": 1,
            "memory_limit": 0,
            "env": variables,
            "preload": [__name__],
            "local_directory": scratch,
            "silence_logs": logging.ERROR,
        }
        return {"cls": _Nanny, "options": options | private}

    with (
        TemporaryDirectory(prefix="kpipe-dask-") as scratch,
        dask.config.set(_CONFIG),
        SpecCluster(
            scheduler={"cls": Scheduler, "options": {"port": 0, "dashboard": False, **private}},
            workers={index: worker(index, scratch) for index in range(n_workers)},
            security=security,
            silence_logs=logging.ERROR,
        ) as cluster,
    ):
        yield cluster


def dask_setup(worker: object) -> None:
    """Dask calls this in each new worker, where NumPy was loaded before the thread limits were set."""
    limit_process(n_cores())


class _Nanny(Nanny):
    """Dask's own nanny writes `pre_spawn_env` into this process's environment, and leaves it there."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.pre_spawn_env = {}
