"""`kpipe up`: a server, the deployments and a worker, for as long as the command runs."""

import os
import signal
import subprocess
import sys
from importlib.resources import files
from typing import Any
from uuid import UUID

import click
import yaml
from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas import actions, filters, schedules
from prefect.exceptions import ObjectNotFound
from prefect.states import Crashed
from prefect.workers.process import ProcessWorker

from kpipe import settings
from kpipe.flows import load_flow
from kpipe.serving.server import prefect_api
from kpipe.storage import runs
from kpipe.storage.store import Store


def serve(port: int) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    store = Store.open()
    try:
        with prefect_api(port) as url:
            with get_client(sync_client=True) as client:
                deployments = yaml.safe_load(
                    files("kpipe.flows").joinpath("prefect.yaml").read_text("utf-8")
                )["deployments"]
                pool = deployments[0]["work_pool"]["name"]
                _make_pool(client, pool)
                for deployment in deployments:
                    _register(client, deployment)
                greeting = _greeting(client, url, store, _mark_crashed(client, store))
            _work(url, pool, store, greeting)
    except KeyboardInterrupt:
        click.echo("Stopped.")


def _work(url: str, pool: str, store: Store, greeting: str) -> None:
    start = ["prefect", "worker", "start", "--pool", pool, "--type", "process", "--limit", "2"]
    # A deployed run starts in an empty folder, where a relative setting would mean something else.
    variables = {
        "PREFECT_API_URL": url,
        "KPIPE_STORE": str(store.root),
        "KPIPE_CACHE": str(settings.cache_folder()),
    }
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "kpipe.serving.watchdog", sys.executable, "-P", "-m", *start],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        env={"PREFECT_WORKER_QUERY_SECONDS": "2", **os.environ, **variables},
        start_new_session=True,
    ) as worker:
        try:
            click.echo(greeting)
            status = worker.wait()
        except KeyboardInterrupt:
            worker.communicate()  # closes its standard input, and waits until all its processes are gone
            raise
    raise ChildProcessError(f"Prefect's worker stopped, with status {status}.")


def _greeting(client: SyncPrefectClient, url: str, store: Store, crashed: list[UUID]) -> str:
    monthly = "label-wikipedia/monthly"
    off = [
        schedule.id for schedule in client.read_deployment_by_name(monthly).schedules if not schedule.active
    ]
    lines = [
        f"kpipe is up, with the store {store.root}",
        f"UI: {url.removesuffix('/api')}",
        "\nIn another terminal:",
        f"  export PREFECT_API_URL={url}",
        "  prefect deployment run label-wikipedia/default --watch",
        *(
            f"  prefect deployment schedule resume {monthly} {schedule}  # builds every month"
            for schedule in off
        ),
        *(f"  prefect flow-run retry {run}  # its process died" for run in crashed),
        "\nCtrl-C stops it.",
    ]
    return "\n".join(lines)


def _make_pool(client: SyncPrefectClient, name: str) -> None:
    try:
        client.read_work_pool(name)
    except ObjectNotFound:
        template = ProcessWorker.get_default_base_job_template()
        client.create_work_pool(actions.WorkPoolCreate(name=name, type="process", base_job_template=template))


def _register(client: SyncPrefectClient, deployment: dict[str, Any]) -> None:
    """A deployment that is there already keeps the schedules and parameters that its user gave it."""
    flow = load_flow(deployment["entrypoint"].rpartition(".")[2])
    from_code: dict[str, Any] = {
        "entrypoint": deployment["entrypoint"],
        "description": deployment.get("description", flow.description),
        "parameter_openapi_schema": flow.parameters.model_dump_for_openapi(),
    }
    try:
        existing = client.read_deployment_by_name(f"{flow.name}/{deployment['name']}")
    except ObjectNotFound:
        client.create_deployment(
            client.create_flow(flow),
            deployment["name"],
            parameters=deployment.get("parameters"),
            work_pool_name=deployment["work_pool"]["name"],
            pull_steps=[],
            enforce_parameter_schema=deployment["enforce_parameter_schema"],
            schedules=[
                actions.DeploymentScheduleCreate(
                    schedule=schedules.CronSchedule(cron=entry["cron"], timezone=entry["timezone"]),
                    active=entry["active"],
                    slug=entry["slug"],
                )
                for entry in deployment.get("schedules", [])
            ],
            **from_code,
        )
    else:
        client.update_deployment(existing.id, actions.DeploymentUpdate(**from_code))


def _mark_crashed(client: SyncPrefectClient, store: Store) -> list[UUID]:
    """Prefect cannot know that a process is gone, and will not retry a run that it thinks is running."""
    runs.mark_crashed(store)
    ended = {run["run_id"] for run in runs.all_runs(store) if run["state"] not in ("running", "completed")}
    running = filters.FlowRunFilter.model_validate({"state": {"type": {"any_": ["RUNNING", "CANCELLING"]}}})
    dead = [run for run in client.read_flow_runs(flow_run_filter=running) if str(run.id) in ended]
    for run in dead:
        client.set_flow_run_state(run.id, Crashed(message="Its process died."), force=True)
    return [run.id for run in dead]
