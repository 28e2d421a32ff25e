"""`kpipe up`."""

import os

import click


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=4200,
    show_default=True,
    help="The server's port, on loopback.",
)
def up(port: int) -> None:
    """Start a Prefect server and a worker, with the deployments, until Ctrl-C.

    The server asks for a credential: paste the `export` line that this prints. With PREFECT_API_URL
    set, that server is used instead.
    """
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "ERROR")
    from kpipe.serving.service import serve

    serve(port)
