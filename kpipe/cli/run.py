"""`kpipe run`."""

import json
import os
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from kpipe.display.tables import print_records, print_table
from kpipe.errors import InputError, unknown
from kpipe.flows import NAMES, load_flow, looks_like_json

parameter_option = click.option(
    "-p", "--param", "given", multiple=True, metavar="NAME=VALUE", help="Set a parameter. May be repeated."
)


@click.command(add_help_option=False, epilog=f"Flows: {', '.join(NAMES)}.")
@click.argument("flow", required=False)
@parameter_option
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

    from kpipe.flows.recording import check_parameters, run_if_done
    from kpipe.tasks.server import prefect_api

    parameters = check_parameters(function, parse_parameters(given))
    summary = run_if_done(function, parameters)
    if summary is None:
        with prefect_api(meanwhile=lambda: import_module("kpipe.labelling.device_tags")):  # torch and spaCy
            summary = function(**parameters)
    click.echo(summary.headline)
    for table in summary.tables:
        click.echo()
        print_records(table)
    click.echo(f"\nNext: {summary.next_command}")


def parse_parameters(given: tuple[str, ...]) -> dict[str, Any]:
    """The values of `parameter_option` by their names. Raises `InputError` for one with no `=`."""
    return dict(map(_parse_parameter, given))


def _describe(flow: Any) -> None:
    click.echo(f"Usage: kpipe run {flow.name} [-p NAME=VALUE]...\n\n{flow.description.splitlines()[0]}\n")
    rows = []
    for name, field in flow.parameters.properties.items():
        default = "(required)" if name in flow.parameters.required else _shown(field.get("default"))
        rows.append([name, default, field["description"]])
    print_table(["parameter", "default", "meaning"], rows)


def _shown(default: object) -> str:
    if isinstance(default, list):
        return ",".join(default)
    return "" if default is None else str(default)


def _parse_parameter(pair: str) -> tuple[str, Any]:
    name, equals, value = pair.partition("=")
    if not equals:
        raise InputError(f"-p {pair}: write a parameter as NAME=VALUE.")
    name = name.replace("-", "_")
    if looks_like_json(value):
        with suppress(ValueError):  # a glob may begin with a bracket too
            return name, json.loads(value)
    return name, value
