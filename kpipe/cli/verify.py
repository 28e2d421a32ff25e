"""`kpipe verify`."""

import click

from kpipe.errors import InputError


@click.command()
def verify() -> None:
    """Find missing or altered files. The next run of their flow rebuilds just those."""
    from kpipe.storage import garbage
    from kpipe.storage.store import Store
    from kpipe.system.progress import counted

    store = Store.open()
    needed = garbage.ancestry(garbage.named(store))
    artifacts = sorted({*store.artifacts(), *needed}, key=lambda artifact: artifact.folder)
    faults = {
        artifact: artifact.verify()
        for artifact in counted(artifacts, "Verifying", "artefacts", len(artifacts))
    }
    damaged = [
        artifact
        for artifact in artifacts
        if faults[artifact] and (artifact in needed or artifact.folder.exists())
    ]
    for artifact in damaged:
        for fault in faults[artifact]:
            click.echo(
                fault
                + ("" if artifact in needed else " (no current build or model needs it: see `kpipe gc`)")
            )
    if damaged:
        raise InputError(
            f"{len(damaged):,} of {len(artifacts):,} artefacts are damaged. "
            "Run their flows again to rebuild them."
        )
    click.echo(f"All {len(artifacts):,} artefacts are whole.")
