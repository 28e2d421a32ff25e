"""Deployments of a user's own: a flow with its parameters and its times."""

import glob
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from prefect import Flow, get_client
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.schedules import CronSchedule
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings
from pydantic import ValidationError

from kpipe.errors import InputError
from kpipe.serving.deployments import POOL, built_in_deployments, create_deployment, find_deployment
from kpipe.storage.names import check_name
from kpipe.system.urls import hide_credentials, is_url
from kpipe.tasks.server import prefect_api
from kpipe.tasks.sources import Source

# Parameters that always name files, and those that may instead name a wiki or a model.
_FILES = ("dataset", "datasets", "data", "glove", "lexicon")
_FILES_OR_NAMES = ("source", "wikipedia", "encoder", "cosine_encoder")
_FILES_IF_PATH = ("models", "labeller", "corpus")  # the store's names come before a folder's


@dataclass(frozen=True)
class Scheduled:
    """What `schedule_flow` made: the deployment as `FLOW/NAME`, and its parameters, safe to show."""

    deployment: str
    parameters: dict[str, str]
    is_replacement: bool


def schedule_flow(
    flow: Flow[..., Any], parameters: dict[str, Any], cron: str, timezone: str, name: str | None
) -> Scheduled:
    """Make a deployment on the server of `PREFECT_API_URL`, in place of any of the same name.

    Args:
        flow: One of kpipe's flows.
        parameters: Its checked parameters. Relative paths are taken from the working folder.
        cron: When it runs.
        timezone: The IANA name of the zone that `cron` is in.
        name: The deployment's name. By default, that of what it makes.

    Raises:
        InputError: If the times are not valid, a file is not there, or `kpipe up` has not been run.
        ConnectionError: If the server does not answer.
    """
    times = DeploymentScheduleCreate(schedule=_cron_schedule(cron, timezone), active=True)
    parameters = {key: _with_absolute_paths(flow.name, key, value) for key, value in parameters.items()}
    name = check_name(name or _default_name(parameters))
    if any(name == built_in["name"] for built_in in built_in_deployments()):
        raise InputError(f"kpipe has its own deployments named {name!r}. Give another with --name.")
    if not get_current_settings().api.url:
        raise InputError(
            "There is no server to keep a schedule. Start `kpipe up`, and paste its `export` line."
        )
    with prefect_api() as url, get_client(sync_client=True) as client:
        try:
            client.read_work_pool(POOL)
        except ObjectNotFound:
            raise InputError(f"The server at {url} has no worker of kpipe's. Start `kpipe up`.") from None
        is_replacement = find_deployment(client, flow, name) is not None
        create_deployment(client, flow, name, parameters, [times], flow.description)
    shown = {key: hide_credentials(str(value)) for key, value in parameters.items()}
    return Scheduled(f"{flow.name}/{name}", shown, is_replacement)


def _cron_schedule(cron: str, timezone: str) -> CronSchedule:
    try:
        return CronSchedule(cron=cron, timezone=timezone)
    except ValidationError as error:
        raise InputError(error.errors()[0]["msg"].removeprefix("Value error, ")) from error


def _with_absolute_paths(flow: str, parameter: str, value: Any) -> Any:
    """A deployed run starts in an empty folder. And a mistyped path is better refused now than at night."""
    if isinstance(value, list):
        return [_with_absolute_paths(flow, parameter, each) for each in value]
    if not isinstance(value, str) or is_url(value):
        return value
    must_be_files = parameter in _FILES or (parameter == "source" and flow.endswith("-documents"))
    may_be_files = parameter in _FILES_OR_NAMES or (parameter in _FILES_IF_PATH and "/" in value)
    path = Path(value).expanduser().absolute()
    if (must_be_files or may_be_files) and (path.exists() or _matches_a_file(path)):
        return str(path)
    if must_be_files:
        raise InputError(f"No such file or folder: {value}")
    return value


def _matches_a_file(pattern: Path) -> bool:
    return any(glob.iglob(str(pattern), recursive=True))  # noqa: PTH207 (`Path.glob` takes no absolute one)


def _default_name(parameters: dict[str, Any]) -> str:
    for parameter in ("name", "corpus", "source", "dataset"):
        if value := parameters.get(parameter):
            return "-".join(value) if isinstance(value, list) else Source.of_files(value).default_name
    return "scheduled"
