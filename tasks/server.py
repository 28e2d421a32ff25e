"""The Prefect server that flows report to: the user's, or one on loopback that kpipe starts.

A server that kpipe starts asks for a credential, serves no foreign web page, and cannot outlive
the process that started it.
"""

import atexit
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit
from urllib.request import getproxies

import httpx
from filelock import FileLock
from prefect import get_client
from prefect.exceptions import PrefectHTTPStatusError
from prefect.settings import (
    PREFECT_API_AUTH_STRING,
    PREFECT_API_URL,
    get_current_settings,
    temporary_settings,
)

from kpipe.errors import InputError
from kpipe.tasks import server_files

_LOOPBACK = ("127.0.0.1", "localhost")
_START_SECONDS = 300


@dataclass(frozen=True)
class Server:
    """A running server, from `start_server`."""

    url: str
    credential: str = field(repr=False)
    process: "subprocess.Popen[bytes]"

    def as_current(self) -> AbstractContextManager[object]:
        """During this block, Prefect's clients use this server."""
        return temporary_settings({PREFECT_API_URL: self.url, PREFECT_API_AUTH_STRING: self.credential})

    def stop(self) -> None:
        """Send it the logs and events that are still queued, then end it and wait until it has gone."""
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker

        if self.process.poll() is None:
            APILogWorker.drain_all()
            EventsWorker.drain_all()
        self.process.terminate()  # closing the pipe is not enough while a forked child holds it too
        self.process.communicate()


_temporary_server: Server | None = None
_temporary_server_lock = threading.Lock()


@contextmanager
def prefect_api(meanwhile: Callable[[], object] | None = None) -> Iterator[str]:
    """During the block, flows report to the server of `PREFECT_API_URL`, or else to a temporary one.

    The temporary server is started once, and stays until this process ends.

    Args:
        meanwhile: Other slow work, to do while a new server starts.

    Yields:
        The address of the server's API.

    Raises:
        ConnectionError: The user's server does not answer, or the temporary one does not start.
        InputError: The user's server refuses the credential.
    """
    global _temporary_server
    if url := get_current_settings().api.url:
        _check_users_server(url)
        yield url
        return
    with _temporary_server_lock:
        if _temporary_server is None or _temporary_server.process.poll() is not None:
            _temporary_server = start_server(server_files.temporary_database(), meanwhile=meanwhile)
            atexit.register(_temporary_server.stop)
        server = _temporary_server
    with server.as_current():
        yield server.url


def client_variables() -> dict[str, str]:
    """The environment variables with which another process reaches the server that is in use."""
    api = get_current_settings().api
    variables = {"PREFECT_API_URL": api.url or ""}
    if api.auth_string:
        variables["PREFECT_API_AUTH_STRING"] = api.auth_string.get_secret_value()
    return variables


def start_server(
    database: str, port: int | None = None, meanwhile: Callable[[], object] | None = None
) -> Server:
    """Start a server on loopback, and wait until it answers.

    Args:
        database: The URL of its database, which is made or migrated as need be.
        port: With one, or 0 for any, the server has the UI and the scheduler. Without, it has only
            what a flow run needs.
        meanwhile: Other slow work, to do while it starts.

    Raises:
        InputError: The port is taken.
        ConnectionError: The server does not start.
    """
    credential = server_files.users_credential() or server_files.credential_file().read_text().strip()
    # Two servers that start at once would race to make the database.
    with _listen(port or 0) as listener, FileLock(server_files.private_folder() / "start.lock"):
        bound_port = listener.getsockname()[1]
        url = f"http://127.0.0.1:{bound_port}/api"
        _bypass_proxy(url)
        variables = _server_variables(database, credential, bound_port, has_ui=port is not None)
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "kpipe.tasks.server_process", str(listener.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=os.environ | variables,
            start_new_session=True,  # Ctrl-C must reach the flow first, which needs the server to stop
        )
        listener.close()  # so that a request fails at once if the server dies
        try:
            if meanwhile:
                meanwhile()
            _wait_until_healthy(url, database)
        except BaseException:
            process.communicate()
            raise
    return Server(url, credential, process)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(
            f"Port {port} is taken. Give --port, or set PREFECT_API_URL to use the server there."
        ) from error


def _server_variables(database: str, credential: str, port: int, *, has_ui: bool) -> dict[str, str]:
    """Where a setting has two names, both are given, so that neither of the user's prevails."""
    origins = ",".join(f"http://{host}:{port}" for host in _LOOPBACK)
    variables = {
        "PREFECT_SERVER_API_AUTH_STRING": credential,
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": origins,
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": origins,
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": database,
        "PREFECT_API_DATABASE_CONNECTION_URL": database,
        "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "true",
        "PREFECT_API_DATABASE_MIGRATE_ON_START": "true",
        "PREFECT_SERVER_API_BASE_PATH": "/api",
    }
    if has_ui:
        return variables | {"PREFECT_UI_API_URL": f"http://127.0.0.1:{port}/api"}
    return variables | {
        "PREFECT__SERVER_EPHEMERAL": "1",
        "PREFECT_UI_ENABLED": "0",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    }


def _wait_until_healthy(url: str, database: str) -> None:
    try:
        httpx.get(f"{url}/health", timeout=_START_SECONDS, trust_env=False).raise_for_status()
    except httpx.HTTPError as error:
        without_password = database.rpartition("@")[2].rpartition(":///")[2]
        raise ConnectionError(
            f"Prefect's server did not start, with the database {without_password}. If a newer Prefect "
            "has used that, upgrade Prefect. If it is damaged, move it away: your store is not in it."
        ) from error


def _check_users_server(url: str) -> None:
    _bypass_proxy(url)
    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise ConnectionError(f"No Prefect server answers at {url}, which PREFECT_API_URL names: {error}")
        try:
            client.hello()  # unlike the health check, this needs the credential
        except PrefectHTTPStatusError as error:
            if error.response.status_code == httpx.codes.UNAUTHORIZED:
                raise InputError(
                    f"The Prefect server at {url} wants a credential that PREFECT_API_AUTH_STRING does not "
                    "hold. If it is that of `kpipe up`, paste the `export` line that it printed."
                ) from error


def _bypass_proxy(url: str) -> None:
    """A proxy cannot reach loopback, and must not see the credential. Prefect obeys only `no_proxy`."""
    address, proxies = urlsplit(url), getproxies()
    exempt = [host for host in proxies.pop("no", "").split(",") if host]
    if proxies and address.hostname in _LOOPBACK and not {"*", address.netloc} & set(exempt):
        os.environ["no_proxy"] = ",".join([*exempt, address.netloc])
