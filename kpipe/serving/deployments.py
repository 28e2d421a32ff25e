"""Registering the deployments of `prefect.yaml` with a server."""

from importlib.resources import files
from typing import Any

import yaml
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas import actions, schedules
from prefect.exceptions import ObjectNotFound
from prefect.workers.process import ProcessWorker

from kpipe.flows import load_flow

POOL = "kpipe"  # the work pool that prefect.yaml names


def register_deployments(client: SyncPrefectClient) -> None:
    """Make the work pool and the deployments.

    A deployment that is there already keeps the schedules and parameters that its user gave it.
    """
    try:
        client.read_work_pool(POOL)
    except ObjectNotFound:
        template = ProcessWorker.get_default_base_job_template()
        client.create_work_pool(actions.WorkPoolCreate(name=POOL, type="process", base_job_template=template))
    definitions = yaml.safe_load(files("kpipe.flows").joinpath("prefect.yaml").read_text("utf-8"))
    for deployment in definitions["deployments"]:
        _register(client, deployment)


def _register(client: SyncPrefectClient, deployment: dict[str, Any]) -> None:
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
