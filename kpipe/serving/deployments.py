"""Registering deployments with a server."""

from importlib.resources import files
from typing import Any

import yaml
from prefect import Flow
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas import actions, schedules
from prefect.client.schemas.responses import DeploymentResponse
from prefect.exceptions import ObjectNotFound
from prefect.workers.process import ProcessWorker

from kpipe.flows import load_flow

POOL = "kpipe"  # the work pool that prefect.yaml names


def built_in_deployments() -> list[dict[str, Any]]:
    """The entries of `prefect.yaml`."""
    definitions = yaml.safe_load(files("kpipe.flows").joinpath("prefect.yaml").read_text("utf-8"))
    return list(definitions["deployments"])


def register_deployments(client: SyncPrefectClient) -> None:
    """Make the work pool and the `built_in_deployments`.

    A deployment that is there already keeps the schedules and parameters that its user gave it.
    """
    try:
        client.read_work_pool(POOL)
    except ObjectNotFound:
        template = ProcessWorker.get_default_base_job_template()
        client.create_work_pool(actions.WorkPoolCreate(name=POOL, type="process", base_job_template=template))
    for deployment in built_in_deployments():
        _register(client, deployment)


def find_deployment(client: SyncPrefectClient, flow: Flow[..., Any], name: str) -> DeploymentResponse | None:
    """The flow's deployment of this name, if the server has one."""
    try:
        return client.read_deployment_by_name(f"{flow.name}/{name}")
    except ObjectNotFound:
        return None


def create_deployment(
    client: SyncPrefectClient,
    flow: Flow[..., Any],
    name: str,
    parameters: dict[str, Any] | None,
    times: list[actions.DeploymentScheduleCreate],
    description: str | None,
) -> None:
    """Make a deployment of one of kpipe's flows, with `prefect.yaml`'s shared settings, or replace it."""
    client.create_deployment(
        client.create_flow(flow),
        name,
        parameters=parameters,
        work_pool_name=POOL,
        pull_steps=[],
        enforce_parameter_schema=False,
        schedules=times,
        **_from_code(flow, description),
    )


def _register(client: SyncPrefectClient, deployment: dict[str, Any]) -> None:
    flow = load_flow(deployment["entrypoint"].rpartition(".")[2])
    description = deployment.get("description", flow.description)
    if existing := find_deployment(client, flow, deployment["name"]):
        client.update_deployment(existing.id, actions.DeploymentUpdate(**_from_code(flow, description)))
        return
    times = [
        actions.DeploymentScheduleCreate(
            schedule=schedules.CronSchedule(cron=entry["cron"], timezone=entry["timezone"]),
            active=entry["active"],
            slug=entry["slug"],
        )
        for entry in deployment.get("schedules", [])
    ]
    create_deployment(client, flow, deployment["name"], deployment.get("parameters"), times, description)


def _from_code(flow: Flow[..., Any], description: str | None) -> dict[str, Any]:
    return {
        "entrypoint": f"{flow.fn.__module__}.{flow.fn.__name__}",
        "description": description,
        "parameter_openapi_schema": flow.parameters.model_dump_for_openapi(),
    }
