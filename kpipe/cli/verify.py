"""`kpipe verify`."""

import click

from kpipe import settings
from kpipe.errors import InputError


@click.command()
def verify() -> None:
    """Find missing or damaged files. The next run of their flow rebuilds just those."""
    from kpipe.storage.checking import find_faults
    from kpipe.storage.files import DamagedFileError
    from kpipe.storage.store import Store
    from kpipe.system.progress import printable

    try:
        store = Store.open()
    except DamagedFileError:  # store.json, which is listed below with the other faults
        store = Store(settings.store_folder())
    faults = list(find_faults(store))
    for fault in faults:
        click.echo(printable(fault))
    if faults:
        raise InputError(f"Missing or damaged files: {len(faults):,}.")
    click.echo(f"All {len(list(store.artifacts())):,} artefacts are whole.")
