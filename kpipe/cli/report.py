"""`kpipe report`."""

from pathlib import Path

import click


@click.command()
@click.argument("name")
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="[default: NAME-report.html]"
)
def report(name: str, output: Path | None) -> None:
    """Write one self-contained HTML page about a corpus, a model, or both if they share the name."""
    from kpipe.api import connect
    from kpipe.storage.names import spaces_with
    from kpipe.storage.report import Report
    from kpipe.storage.store import Store
    from kpipe.system.writing import written_output

    found = {names.space: names.current(name) for names in spaces_with(Store.open(), name)}
    output = output or Path(f"{name}-report.html")
    with connect() as connection, written_output(output) as partial:
        page = Report(connection, name, found.get("corpus"), found.get("model"))
        partial.write_text("".join(page.html()), "utf-8")
    click.echo(f"Wrote {output}", err=True)  # standard output may be where the page went
