"""A Prefect server on loopback that cannot outlive the command that started it."""

import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import httpx
from filelock import FileLock
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

from kpipe.errors import InputError

_START_SECONDS = 300


@contextmanager
def prefect_api(port: int | None = None, meanwhile: Callable[[], object] = object) -> Iterator[str]:
    """The address of the server that the user has set, or of one that runs during the block.

    With a `port` it has the UI and the scheduler; without, only what a flow run needs. `meanwhile`
    is called while a new server starts.
    """
    settings = get_current_settings()
    if settings.api.url:
        _check_reachable(settings.api.url)
        yield settings.api.url
        return
    try:
        listener = socket.create_server(("127.0.0.1", port or 0))
    except OSError as error:
        raise InputError(
            f"Port {port} is taken. Give --port, or set PREFECT_API_URL to use the server there."
        ) from error
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
    variables = (
        {"PREFECT_UI_API_URL": url}
        if port is not None
        else {"PREFECT_UI_ENABLED": "0", "PREFECT__SERVER_EPHEMERAL": "1"}
    )
    settings.home.mkdir(parents=True, exist_ok=True)
    starting = FileLock(
        settings.home / "kpipe-start.lock"
    )  # two first starts would race to make the database
    starting.acquire()
    server = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
        stdin=subprocess.PIPE,
        pass_fds=[listener.fileno()],
        env=os.environ | variables,
        start_new_session=True,  # Ctrl-C must reach the flow first, which needs the server to stop
    )
    with server:  # closing its standard input stops it
        try:
            listener.close()
            meanwhile()
            httpx.get(f"{url}/health", timeout=_START_SECONDS, trust_env=False).raise_for_status()
        except httpx.HTTPError as error:
            raise ConnectionError(f"Prefect's server did not start: {error}") from error
        finally:
            starting.release()
        with temporary_settings({PREFECT_API_URL: url}):
            try:
                yield url
            finally:
                _flush_prefect()


def _check_reachable(url: str) -> None:
    from prefect import get_client

    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise ConnectionError(f"No Prefect server answers at {url}, which PREFECT_API_URL names: {error}")


def _flush_prefect() -> None:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all()
    EventsWorker.drain_all()


def _serve(descriptor: int) -> None:
    import uvicorn
    from prefect.server.api.server import create_app

    def stop_with_the_parent() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)
        threading.Event().wait(20)
        os._exit(1)

    threading.Thread(target=stop_with_the_parent, daemon=True).start()
    app = create_app(ephemeral="PREFECT__SERVER_EPHEMERAL" in os.environ, final=True)
    config = uvicorn.Config(app, log_level="critical", lifespan="on", timeout_graceful_shutdown=3)
    uvicorn.Server(config).run(sockets=[socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
