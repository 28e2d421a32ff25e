"""Runs that were cut off: setting their state right, and the commands that resume them."""

import json
import shlex
from pathlib import Path
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter, WorkPoolFilter
from prefect.states import Crashed

from kpipe.flows import NAMES, load_flow, looks_like_json
from kpipe.serving.deployments import POOL
from kpipe.storage import runs
from kpipe.storage.store import Store

_MAX_COMMANDS = 5


def mark_dead_runs(client: SyncPrefectClient, store: Store) -> None:
    """Mark runs whose process is gone as crashed, in the store and on the server.

    Prefect cannot know that a process is gone, and will not retry a run that it thinks is running.
    """
    runs.mark_crashed(store)
    ended = {run.run_id for run in runs.read_runs(store) if run.state not in ("running", "completed")}
    for run in client.read_flow_runs(flow_run_filter=_in_state("RUNNING", "CANCELLING")):
        if str(run.id) in ended:
            client.set_flow_run_state(run.id, Crashed(message="Its process died."), force=True)


def mark_unstarted_runs(client: SyncPrefectClient, store: Store) -> None:
    """Mark as crashed the runs that a worker took but never began. No worker may be running."""
    message = "Its worker stopped before it began."
    in_pool = WorkPoolFilter.model_validate({"name": {"any_": [POOL]}})
    for run in client.read_flow_runs(flow_run_filter=_in_state("PENDING"), work_pool_filter=in_pool):
        client.set_flow_run_state(run.id, Crashed(message=message), force=True)
        flow = client.read_flow(run.flow_id).name
        runs.record_unstarted(store, str(run.id), flow, run.parameters, "crashed", message)


def resume_commands(client: SyncPrefectClient, store: Store) -> list[str]:
    """A shell command for each of the latest runs that were cut off and have not been tried again."""
    latest_attempts = {
        (run.flow, json.dumps(run.parameters, sort_keys=True)): run for run in runs.read_runs(store)
    }
    cut_off = [run for run in latest_attempts.values() if run.state in ("crashed", "cancelled")]
    cut_off = sorted(cut_off, key=lambda run: run.started_at)[-_MAX_COMMANDS:]
    if not cut_off:
        return []
    by_id = FlowRunFilter.model_validate({"id": {"any_": [UUID(run.run_id) for run in cut_off]}})
    deployed = {str(run.id) for run in client.read_flow_runs(flow_run_filter=by_id) if run.deployment_id}
    commands = []
    for run in cut_off:
        if run.run_id in deployed:
            commands.append(f"prefect flow-run retry {run.run_id}  # {run.flow}")
        elif run.flow in NAMES:
            commands.append(run_command(store, run))
    return commands


def run_command(store: Store, run: runs.Run) -> str:
    """The `kpipe run` command that repeats a run, from any folder."""
    known = load_flow(run.flow).parameters.properties
    words = ["kpipe", "run", run.flow]
    for name, value in run.parameters.items():
        if value != known.get(name, {}).get("default"):
            words += ["-p", f"{name}={_as_typed(value)}"]
    command = f"KPIPE_STORE={shlex.quote(str(store.root))} {shlex.join(words)}"
    if run.folder and Path(run.folder).is_dir():
        return f"(cd {shlex.quote(run.folder)} && {command})"
    return command


def _as_typed(value: object) -> str:
    """The inverse of how `kpipe run` reads a parameter's value."""
    if isinstance(value, str) and not looks_like_json(value):
        return value
    return json.dumps(value, ensure_ascii=False)


def _in_state(*states: str) -> FlowRunFilter:
    return FlowRunFilter.model_validate({"state": {"type": {"any_": states}}})
