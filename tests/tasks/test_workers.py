import os
import time

import dask.config
import httpx
import psutil
import pytest
from distributed import Client
from prefect import flow

from kpipe.errors import InputError
from kpipe.system.parallel import n_cores
from kpipe.tasks.local_cluster import local_cluster
from kpipe.tasks.stages import step
from kpipe.tasks.workers import map_within_task, workers


def test_a_local_cluster_is_private_uses_all_cores_and_leaves_nothing_behind():
    def task():
        return os.getpid(), set(map_within_task(lambda _: os.getpid(), iter(range(4))))

    cores = n_cores()
    before = dict(os.environ)
    with local_cluster(1, []) as cluster, Client(cluster, set_as_default=False) as client:
        assert client.submit(lambda: os.environ["OMP_NUM_THREADS"]).result() == str(cores)
        assert {name for name, _ in os.environ.items() - before.items()} <= {"__DASK_PARENT_PID"}
        ((worker, details),) = client.scheduler_info()["workers"].items()
        addresses = [cluster.scheduler_address, worker, details["nanny"]]
        assert all(address.startswith("tls://127.0.0.1:") for address in addresses)
        with pytest.raises(OSError, match=r"Timed out|closed"):
            Client(cluster.scheduler_address.replace("tls:", "tcp:"), timeout=0.3, set_as_default=False)
        pages = f"http://127.0.0.1:{cluster.scheduler.http_server.port}"
        assert httpx.get(f"{pages}/info/main/logs.html", trust_env=False).status_code == 404
        worker_id, helper_ids = client.submit(task).result()
        helpers = list(map(psutil.Process, helper_ids))
    assert (worker_id in helper_ids) == (cores == 1)  # a GPU's lone worker must not clean on one core
    assert not any(helper.is_running() for helper in helpers)


def test_a_killed_worker_comes_back_however_long_its_start_takes():
    with (
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1ms"}),
        local_cluster(1, []) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        killed = psutil.Process(client.submit(os.getpid, pure=False).result())
        killed.kill()
        assert client.submit(os.getpid, pure=False).result(timeout=120) != killed.pid
        assert [nanny.status.name for nanny in cluster.workers.values()] == ["running"]


def test_a_failure_or_ctrl_c_on_a_cluster_comes_out_as_itself(run):
    @step
    def fail_on_zero(number):
        if number == 0:
            raise InputError("the real cause")
        time.sleep(0.1)

    def interrupted():
        yield (1,)
        raise KeyboardInterrupt

    @flow
    def on_a_cluster():
        with workers("1") as pool:
            with pytest.raises(InputError, match="the real cause"):
                list(pool.map(fail_on_zero, [(number,) for number in range(5)]))
            with pytest.raises(KeyboardInterrupt):
                list(pool.map(fail_on_zero, interrupted()))
            unfinished = pool.map(fail_on_zero, [(1,), (2,), (3,)])
            next(unfinished)
        unfinished.close()  # after the cluster has gone, as when the consumer fails

    on_a_cluster()
