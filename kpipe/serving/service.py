"""`kpipe up`: a server, the deployments and a worker, for as long as the command runs."""

import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click
from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.settings import get_current_settings

from kpipe import settings
from kpipe.serving import recovery
from kpipe.serving.deployments import POOL, register_deployments
from kpipe.storage.store import Store
from kpipe.tasks import server_files
from kpipe.tasks.server import client_variables, prefect_api, start_server

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_MONTHLY = "label-wikipedia/monthly"


def serve(port: int) -> None:
    """Run deployments until Ctrl-C, SIGTERM or SIGHUP.

    Args:
        port: The server's port, or 0 for any. With `PREFECT_API_URL` set, that server is used instead.

    Raises:
        InputError: The port is taken.
        ConnectionError: There is no server to be had.
        ChildProcessError: The worker stopped by itself.
    """
    for stop in _STOP_SIGNALS:
        signal.signal(stop, signal.default_int_handler)
    store = Store.open(mend=True)
    is_own_server = not get_current_settings().api.url
    has_own_credential = is_own_server and not server_files.users_credential()

    def recover(client: SyncPrefectClient) -> None:
        recovery.mark_dead_runs(client, store)
        if is_own_server:  # another server may have workers that are not ours
            recovery.mark_unstarted_runs(client, store)

    try:
        server = _own_server(port) if is_own_server else prefect_api()
        with server as url, get_client(sync_client=True) as client:
            register_deployments(client)
            recover(client)
            try:
                _run_worker(store, _greeting(client, url, store, has_own_credential))
            finally:
                recover(client)
    except KeyboardInterrupt:
        click.echo("Stopped.")


@contextmanager
def _own_server(port: int) -> Iterator[str]:
    server = start_server(server_files.lasting_database(POOL), port)
    try:
        with server.as_current():
            yield server.url
    finally:
        server.stop()


def _run_worker(store: Store, greeting: str) -> None:
    python = [sys.executable, "-P", "-m"]
    start = ["prefect", "worker", "start", "--pool", POOL, "--type", "process", "--limit", "2"]
    # A deployed run starts in an empty folder, where a relative setting would mean something else.
    folders = {"KPIPE_STORE": str(store.root), "KPIPE_CACHE": str(settings.cache_folder())}
    with subprocess.Popen(
        [*python, "kpipe.serving.watchdog", *python, *start],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        env={"PREFECT_WORKER_QUERY_SECONDS": "2", **os.environ, **folders, **client_variables()},
        start_new_session=True,
    ) as worker:
        try:
            click.echo(greeting)
            status = worker.wait()
        except KeyboardInterrupt:
            worker.communicate()  # closes its standard input, and waits until all its processes are gone
            raise
    raise ChildProcessError(f"Prefect's worker stopped, with status {status}.")


def _greeting(client: SyncPrefectClient, url: str, store: Store, has_own_credential: bool) -> str:
    """What to paste next. It names the credential's file and never the credential, as it may go to a log."""
    ui = f"UI: {url.removesuffix('/api')}"
    export = f"export PREFECT_API_URL={url}"
    if no_proxy := os.environ.get("no_proxy"):
        export += f" no_proxy={shlex.quote(no_proxy)}"
    if has_own_credential:
        show_credential = f"cat {shlex.quote(str(server_files.credential_file()))}"
        ui += f"  (sign in with what this prints: {show_credential})"
        export += f' PREFECT_API_AUTH_STRING="$({show_credential})"'
    elif server_files.users_credential():
        export += "  # and set PREFECT_API_AUTH_STRING to your own credential"

    commands = [export, "prefect deployment run label-wikipedia/default --watch"]
    for schedule in client.read_deployment_by_name(_MONTHLY).schedules:
        if not schedule.active:
            commands.append(
                f"prefect deployment schedule resume {_MONTHLY} {schedule.id}  # builds every month"
            )
    paragraphs = [
        f"kpipe is up, with the store {store.root}\n{ui}",
        _listed("In another terminal:", commands),
    ]
    if resuming := recovery.resume_commands(client, store):
        paragraphs.append(_listed("Then, to resume the runs that were cut off:", resuming))
    return "\n\n".join([*paragraphs, "Ctrl-C stops it."])


def _listed(heading: str, commands: list[str]) -> str:
    return "\n  ".join([heading, *commands])
