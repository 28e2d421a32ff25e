"""Run the benchmarks, on a quiet machine, after `make run`."""

from pathlib import Path

import click

from benchmarks import accuracy, extraction, interfaces, languages, pipeline, readers, scale, scienceie
from kpipe.display.tables import print_records

PARTS = {
    "accuracy": accuracy.tables,
    "languages": languages.tables,
    "language-speed": languages.speed,
    "extraction": extraction.tables,
    "variants": extraction.variants,
    "peers": extraction.accuracy,
    "scienceie": scienceie.tables,
    "cleaning": pipeline.cleaning,
    "readers": readers.tables,
    "flow": pipeline.flow,
    "commands": interfaces.tables,
    "fitting": interfaces.fitting,
    "waiting": interfaces.waiting,
    "memory": scale.memory,
    "store": scale.large_store,
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option(
    "--data",
    type=click.Path(exists=True, path_type=Path),
    help="Holds the gold sets; see docs/benchmarks.md.",
)
def main(parts: tuple[str, ...], data: Path | None) -> None:
    if data is None:
        click.echo("With no DATA folder, accuracy and the rate on abstracts are left out.")
    for part in parts or PARTS:
        click.echo(f"\n== {part} ==")
        for table in PARTS[part](data):
            click.echo()
            print_records(table)


if __name__ == "__main__":
    main()
