"""The process of a Prefect server that kpipe starts. It ends when its standard input closes.

Its one argument is the descriptor of a listening socket. Prefect's settings come in the environment.
"""

import os
import signal
import socket
import sys
import threading
import time

import uvicorn
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from kpipe.system.imports import collect_garbage_seldom

_STOP_SECONDS = 20


def _serve(descriptor: int) -> None:
    collect_garbage_seldom()
    from prefect.server.api.server import create_app
    from prefect.settings import get_current_settings

    threading.Thread(target=_stop_with_the_parent, daemon=True).start()
    origins = get_current_settings().server.api.cors_allowed_origins.split(",")
    app = create_app(ephemeral="PREFECT__SERVER_EPHEMERAL" in os.environ, final=True)
    config = uvicorn.Config(
        _telling_why_it_failed(_refusing_other_origins(app, origins)),
        log_level="critical",
        lifespan="on",
        timeout_graceful_shutdown=3,
    )
    uvicorn.Server(config).run(sockets=[socket.socket(fileno=descriptor)])


def _stop_with_the_parent() -> None:
    os.read(0, 1)  # returns when the parent has closed the pipe, or has died
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_STOP_SECONDS)
    os._exit(1)


def _refusing_other_origins(app: ASGIApp, origins: list[str]) -> ASGIApp:
    """Prefect's CORS setting only hides answers from a foreign page, and does not cover websockets."""

    def is_foreign(scope: Scope) -> bool:
        origin = Headers(scope=scope).get("origin")
        return origin is not None and origin not in origins

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and is_foreign(scope):
            await PlainTextResponse("Pages of other origins may not use this server.", 403)(
                scope, receive, send
            )
        elif scope["type"] == "websocket" and is_foreign(scope):
            await WebSocketClose()(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guarded


def _telling_why_it_failed(app: ASGIApp) -> ASGIApp:
    """If the server cannot start, print the cause without its traceback."""

    async def telling(scope: Scope, receive: Receive, send: Send) -> None:
        async def watched_send(message: Message) -> None:
            if message["type"] == "lifespan.startup.failed":
                last_traceback = message["message"].rpartition("Traceback (most recent call last):")[2]
                causes = [line for line in last_traceback.splitlines() if line and not line.startswith(" ")]
                print(*causes[:1], file=sys.stderr)
            await send(message)

        await app(scope, receive, watched_send)

    return telling


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
