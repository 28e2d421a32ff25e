"""`kpipe up`, driven as an operator drives it, on a Prefect home of its own."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import psutil

from kpipe.flows import NAMES
from kpipe.storage.store import Store
from tests import samples


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    return result


@contextmanager
def up(environment, stop):
    with subprocess.Popen(
        [sys.executable, "-m", "kpipe", "up", "--port", "0"],
        env=environment,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            url = next(
                found[1] for line in process.stdout if (found := re.search(r"PREFECT_API_URL=(\S+)", line))
            )
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as api:
                yield api, process
        finally:
            family = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(stop)
            process.communicate(timeout=90)
    wait_for(
        lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in family)
    )
    assert process.returncode == 0


def test_deployments_schedules_and_retries_over_a_crash(encoder, tmp_path, sql):
    environment = {name: value for name, value in os.environ.items() if name != "PREFECT_API_URL"}
    environment |= {
        "PREFECT_HOME": str(tmp_path / "prefect"),
        "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "2",
    }
    parameters = {"source": str(samples.write_dump(tmp_path / "wiki.xml", 4)), "encoder": encoder}

    def prefect(api, *arguments):
        variables = environment | {"PREFECT_API_URL": str(api.base_url).rstrip("/")}
        subprocess.run(
            [sys.executable, "-m", "prefect", *arguments], env=variables, check=True, capture_output=True
        )

    def monthly(api):
        return api.get("deployments/name/label-wikipedia/monthly").json()

    def state(api, run_id):
        return api.get(f"flow_runs/{run_id}").json()["state_type"]

    with up(environment, signal.SIGTERM) as (api, process):
        assert all(api.get(f"deployments/name/{name}/default").is_success for name in NAMES)
        assert not monthly(api)["schedules"][0]["active"]
        given = [f"--param={name}={value}" for name, value in parameters.items()]
        prefect(api, "deployment", "run", "label-wikipedia/default", "--watch", "--watch-interval=1", *given)
        assert sql("SELECT corpus, sentences FROM builds") == [("wiki", 20)]

        # A schedule fires. Its run waits for a lock, and dies there with the worker, as in a power cut.
        prefect(
            api,
            "deployment",
            "schedule",
            "resume",
            "label-wikipedia/monthly",
            monthly(api)["schedules"][0]["id"],
        )
        deployment = f"deployments/{monthly(api)['id']}"
        api.patch(deployment, json={"parameters": parameters | {"corpus": "later"}}).raise_for_status()
        soon = time.strftime("DTSTART:%Y%m%dT%H%M%SZ\nRRULE:FREQ=YEARLY", time.gmtime(time.time() + 8))
        with Store.open().lock("corpus-later"):
            api.post(f"{deployment}/schedules", json=[{"schedule": {"rrule": soon}}]).raise_for_status()
            ((run_id,),) = wait_for(lambda: sql("SELECT run_id FROM runs WHERE state = 'running'"))
            (tether,) = [
                child
                for child in psutil.Process(process.pid).children()
                if "kpipe.serving.watchdog" in child.cmdline()
            ]
            doomed = tether.children(recursive=True)
            tether.suspend()
            for signal_number in (signal.SIGSTOP, signal.SIGKILL):
                for child in doomed:
                    child.send_signal(signal_number)
            assert state(api, run_id) == "RUNNING"
            process.terminate()
            time.sleep(1)
            tether.resume()

    with up(environment, signal.SIGINT) as (api, _):
        assert [schedule["active"] for schedule in monthly(api)["schedules"]] == [True, True]
        assert state(api, run_id) == "CRASHED"
        assert sql(f"SELECT state FROM runs WHERE run_id = '{run_id}'") == [("crashed",)]
        prefect(api, "flow-run", "retry", run_id)
        wait_for(lambda: state(api, run_id) == "COMPLETED")
        assert sql("SELECT sentences FROM builds WHERE corpus = 'later'") == [(20,)]
