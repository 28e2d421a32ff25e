"""`kpipe up`, driven as an operator drives it, on a Prefect home of its own."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import takewhile
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import httpx
import psutil
import pytest

from kpipe.flows import NAMES
from kpipe.storage import runs
from kpipe.storage.store import Store
from tests import samples
from tests.test_docs import ROOT, blocks

OPERATIONS = ROOT / "docs" / "operations.md"


class Patient(httpx.HTTPTransport):
    """Prefect answers 503 while its database is busy, and its own client then tries again."""

    def handle_request(self, request):
        for _ in range(20):
            response = super().handle_request(request)
            if response.status_code != 503:
                break
            response.read()
            time.sleep(0.5)
        return response


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    return result


def wait_until_gone(processes):
    wait_for(
        lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in processes)
    )


@contextmanager
def up(environment, stop):
    """Runs `kpipe up`. Its `shell` is another terminal, in which the `export` line has been pasted."""
    with subprocess.Popen(
        [sys.executable, "-m", "kpipe", "up", "--port", "0"],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            greeting = [line.strip() for line in takewhile(lambda line: "Ctrl-C" not in line, process.stdout)]
            (export,) = [line for line in greeting if line.startswith("export ")]

            def shell(command):
                variables = {name: value for name, value in environment.items() if name != "KPIPE_STORE"}
                variables["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
                script = f"{export}\n{command}"
                done = subprocess.run(["sh", "-c", script], env=variables, capture_output=True, text=True)
                assert done.returncode == 0, done.stdout + done.stderr
                return done.stdout

            url, credential = shell('echo "$PREFECT_API_URL" "$PREFECT_API_AUTH_STRING"').split()
            auth = tuple(credential.split(":"))
            with httpx.Client(base_url=url, auth=auth, transport=Patient(), timeout=60) as api:
                yield SimpleNamespace(
                    api=api, process=process, shell=shell, greeting=greeting, password=auth[1]
                )
        finally:
            family = psutil.Process(process.pid).children(recursive=True) if process.poll() is None else []
            process.send_signal(stop)
            rest, _ = process.communicate(timeout=90)
    wait_until_gone(family)
    assert process.returncode == 0
    assert auth[1] not in "".join(greeting) + rest


@contextmanager
def webhook():
    """A URL on loopback, and the JSON bodies that are posted to it."""
    posts = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", posts
        finally:
            server.shutdown()


def kill_worker_and_stop(process):
    """As in a power cut, no run gets to say that it has ended."""
    (watchdog,) = [child for child in psutil.Process(process.pid).children() if "--pool" in child.cmdline()]
    doomed = watchdog.children(recursive=True)
    watchdog.suspend()
    for signal_number in (signal.SIGSTOP, signal.SIGKILL):
        for child in doomed:
            child.send_signal(signal_number)
    process.terminate()
    time.sleep(1)
    watchdog.resume()


@pytest.mark.timeout(900)
def test_deployments_schedules_and_retries_over_a_crash(encoder, tmp_path, sql):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_API_")}
    environment |= {
        "PREFECT_HOME": str(home := tmp_path / "prefect's home"),
        "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "2",
        "http_proxy": "http://127.0.0.1:1",  # which refuses
        "no_proxy": "",
    }
    parameters = {"source": str(samples.write_dump(tmp_path / "wiki.xml", 4)), "encoder": encoder}

    def monthly(api):
        return api.get("deployments/name/label-wikipedia/monthly").json()

    def state(api, run_id):
        return api.get(f"flow_runs/{run_id}").json()["state_type"]

    with up(environment, signal.SIGTERM) as served:
        api = served.api
        assert all(api.get(f"deployments/name/{name}/default").is_success for name in NAMES)
        assert api.post("deployments/filter", auth=None).status_code == 401
        assert not monthly(api)["schedules"][0]["active"]

        for bad in ({"sauce": "sample"}, {"max_sentences": 0}):
            api.post(f"deployments/{monthly(api)['id']}/create_flow_run", json={"parameters": bad})
        wait_for(lambda: len(sql("FROM runs")) == 2)
        unknown, too_small = sql("SELECT state, error FROM runs ORDER BY error")
        assert unknown[0] == too_small[0] == "failed"
        assert "'sauce'" in unknown[1]
        assert too_small[1].startswith("max_sentences")

        given = " ".join(f"--param={name}={value}" for name, value in parameters.items())
        served.shell(f"prefect deployment run label-wikipedia/default --watch --watch-interval=1 {given}")
        assert sql("SELECT corpus, sentences FROM builds") == [("wiki", 20)]

        # A scheduled run that loses its documents is held back, and the manual's automation tells of that.
        samples.write_dump(tmp_path / "cut.xml", 1)
        with webhook() as (url, posts):
            (automation,) = [code for code in blocks(OPERATIONS, "sh") if "WEBHOOK_URL" in code]
            served.shell(f"export WEBHOOK_URL={url}\n{automation}")
            schedule = (
                f"cd {tmp_path} && kpipe schedule label-wikipedia --cron '0 0 29 2 *' -p source=cut.xml"
            )
            assert "Scheduled label-wikipedia/wiki" in served.shell(
                f"{schedule} -p corpus=wiki -p encoder={encoder}"
            )
            scheduled = api.get("deployments/name/label-wikipedia/wiki").json()
            assert [each["active"] for each in scheduled["schedules"]] == [True]
            api.post(f"deployments/{scheduled['id']}/create_flow_run", json={}).raise_for_status()
            (told,) = wait_for(lambda: [post["text"] for post in posts if "Held back" in post["text"]])
        assert re.match(r"label-wikipedia failed: .* from 4 to 1\..*kpipe use wiki \w{20}$", told, re.DOTALL)
        assert sql("SELECT corpus, sentences FROM builds") == [("wiki", 20)]

        # A schedule fires. Its run waits for a lock, and dies there with the worker.
        served.shell(next(line for line in served.greeting if "schedule resume" in line))
        deployment = f"deployments/{monthly(api)['id']}"
        api.patch(deployment, json={"parameters": parameters | {"corpus": "later"}}).raise_for_status()
        soon = time.strftime("DTSTART:%Y%m%dT%H%M%SZ\nRRULE:FREQ=YEARLY", time.gmtime(time.time() + 8))
        with Store.open().lock("corpus-later"):
            api.post(f"{deployment}/schedules", json=[{"schedule": {"rrule": soon}}]).raise_for_status()
            ((run_id,),) = wait_for(lambda: sql("SELECT run_id FROM runs WHERE state = 'running'"))
            family = psutil.Process(served.process.pid).children(recursive=True)
            assert served.password not in str([child.as_dict(["cmdline"]) for child in family])
            assert state(api, run_id) == "RUNNING"
            kill_worker_and_stop(served.process)
            served.process.wait(90)
            wait_until_gone(family)
    assert sql(f"SELECT state FROM runs WHERE run_id = '{run_id}'") == [("crashed",)]
    holders = [
        path.name
        for path in home.rglob("*")
        if path.is_file() and served.password.encode() in path.read_bytes()
    ]
    assert holders == ["credential"]
    assert not (home / "prefect.db").exists()

    # A run of `kpipe run`, with a relative path, was cut off too.
    by_hand = {"source": "wiki.xml", "corpus": "null", "max_sentences": 10, "encoder": encoder, "heads": None}
    with (
        pytest.raises(KeyboardInterrupt),
        runs.recorded_run(Store.open(), str(uuid4()), "label-wikipedia", by_hand, tmp_path),
    ):
        raise KeyboardInterrupt

    with up(environment, signal.SIGINT) as served:
        api = served.api
        assert [schedule["active"] for schedule in monthly(api)["schedules"]] == [True, True]
        assert state(api, run_id) == "CRASHED"
        assert (
            api.get("deployments/name/label-wikipedia/wiki").json()["parameters"] == scheduled["parameters"]
        )
        for kind in ("flow-run retry", "kpipe run"):
            (command,) = [line for line in served.greeting if kind in line]
            served.shell(command)
        wait_for(lambda: state(api, run_id) == "COMPLETED")
        built = sql("SELECT corpus, sentences FROM builds ORDER BY 1")
        assert built == [("later", 20), ("null", 10), ("wiki", 20)]
