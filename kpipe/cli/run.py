"""`kpipe run`."""

import json
import os
from importlib import import_module
from typing import Any

import click

from kpipe.display.tables import print_records, print_table
from kpipe.errors import InputError, unknown
from kpipe.flows import NAMES, load_flow


@click.command(add_help_option=False, epilog=f"Flows: {', '.join(NAMES)}.")
@click.argument("flow", required=False)
@click.option(
    "-p", "--param", "given", multiple=True, metavar="NAME=VALUE", help="Set a parameter. May be repeated."
)
@click.option("-h", "--help", "wants_help", is_flag=True, help="Show this message, or the flow's parameters.")
@click.pass_context
def run(context: click.Context, flow: str | None, given: tuple[str, ...], wants_help: bool) -> None:
    """Run a flow now, with no server to start. Work that is done already is reused."""
    if flow is None:
        click.echo(context.get_help(), err=not wants_help)
        context.exit(0 if wants_help else 2)
    if flow not in NAMES:
        raise unknown("flow", flow, NAMES)
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    function = load_flow(flow)
    if wants_help:
        _describe(function)
        return
    parameters = _check(function, given)

    from kpipe.serving.server import prefect_api

    with prefect_api(meanwhile=lambda: import_module("kpipe.labelling.labeller")):  # torch and spaCy
        summary = function(**parameters)
    click.echo(summary.headline)
    for table in summary.tables:
        click.echo()
        print_records(table)
    click.echo(f"\nNext: {summary.next_command}")


def _describe(flow: Any) -> None:
    click.echo(f"Usage: kpipe run {flow.name} [-p NAME=VALUE]...\n\n{flow.description.splitlines()[0]}\n")
    rows = []
    for name, field in flow.parameters.properties.items():
        default = "(required)" if name in flow.parameters.required else field.get("default")
        rows.append(
            [
                name,
                ",".join(default) if isinstance(default, list) else "" if default is None else str(default),
                field["description"],
            ]
        )
    print_table(["parameter", "default", "meaning"], rows)


def _check(flow: Any, given: tuple[str, ...]) -> dict[str, Any]:
    """The parameters in their types, or one message for the first that is wrong."""
    from prefect.exceptions import ParameterTypeError

    parameters: dict[str, Any] = {}
    for pair in given:
        name, equals, value = pair.partition("=")
        name = name.replace("-", "_")
        if not equals:
            raise InputError(f"-p {pair}: write a parameter as NAME=VALUE.")
        if name not in flow.parameters.properties:
            raise unknown("parameter", name, flow.parameters.properties)
        try:  # a list, a quoted text or null, as Prefect's own command line takes them
            parameters[name] = json.loads(value) if value.startswith(("[", '"')) or value == "null" else value
        except ValueError:
            parameters[name] = value
    if missing := [name for name in flow.parameters.required if name not in parameters]:
        raise InputError(
            f"{flow.name} needs -p {missing[0]}=…: {flow.parameters.properties[missing[0]]['description']}"
        )
    try:
        return dict(flow.validate_parameters(parameters))
    except ParameterTypeError as error:
        raise InputError(str(error).replace("Value error, ", "").splitlines()[1].lstrip(" -")) from error
