"""`kpipe schedule`."""

import click

from kpipe.cli.run import parameter_option, parse_parameters
from kpipe.errors import unknown
from kpipe.flows import NAMES, load_flow


@click.command(epilog=f"Flows: {', '.join(NAMES)}.")
@click.argument("flow")
@parameter_option
@click.option("--cron", required=True, help='When to run, such as "0 3 * * *" for every night at three.')
@click.option("--timezone", default="UTC", show_default=True, help="Of those times, such as Europe/Paris.")
@click.option("--name", help="The deployment's name. By default, that of the corpus or model that it makes.")
def schedule(flow: str, given: tuple[str, ...], cron: str, timezone: str, name: str | None) -> None:
    """Have the server of `kpipe up` run a flow on a schedule, with these parameters.

    Paste the `export` line of `kpipe up` first. An earlier schedule of the same name is replaced.
    """
    if flow not in NAMES:
        raise unknown("flow", flow, NAMES)

    from kpipe.flows.recording import check_parameters
    from kpipe.serving.schedules import schedule_flow

    function, parameters = load_flow(flow), parse_parameters(given)
    checked = check_parameters(function, parameters)  # which adds the defaults; those are left to the flow
    made = schedule_flow(function, {key: checked[key] for key in parameters}, cron, timezone, name)
    verb = "Rescheduled" if made.is_replacement else "Scheduled"
    click.echo(f"{verb} {made.deployment} for {cron!r}, {timezone}.")
    for parameter, value in made.parameters.items():
        click.echo(f"  {parameter}={value}")
    click.echo(f"\nTo try it now: prefect deployment run {made.deployment} --watch")
    click.echo(f"To end it:     prefect deployment delete {made.deployment}")
