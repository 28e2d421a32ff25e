"""The command group, and how errors reach the user."""

import errno
import io
import os
import sys

import click

from kpipe.cli.catalog import catalog
from kpipe.cli.diff import diff
from kpipe.cli.export import export
from kpipe.cli.extract import extract
from kpipe.cli.gc import gc
from kpipe.cli.lineage import lineage
from kpipe.cli.report import report
from kpipe.cli.rm import rm
from kpipe.cli.run import run
from kpipe.cli.schedule import schedule
from kpipe.cli.signals import tidy_exit_on_signals
from kpipe.cli.sql import sql
from kpipe.cli.up import up
from kpipe.cli.use import use
from kpipe.cli.verify import verify
from kpipe.errors import InputError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="kpipe")
def kpipe() -> None:
    """Turn unlabelled text into a keyphrase dataset and a fast keyphrase model.

    Builds and models are kept in the folder KPIPE_STORE, by default in your data folder.
    """


for command in (catalog, diff, export, extract, gc, lineage, report, rm, run, schedule, sql, up, use, verify):
    kpipe.add_command(command)


def main() -> None:
    """Run the command in `sys.argv`, and exit. Bad input gives one line on standard error, and status 1."""
    os.environ.setdefault("DO_NOT_TRACK", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "0" if sys.stderr.isatty() else "1")
    # A file's name may hold bytes that are not UTF-8.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(errors="backslashreplace")
    try:
        with tidy_exit_on_signals():
            kpipe(prog_name="kpipe")
    except Exception as error:
        is_full_disk = os.strerror(errno.ENOSPC) in str(error)  # each library has its own class for that
        if not isinstance(error, InputError | OSError) and not is_full_disk:
            raise  # a bug, so keep its traceback
        click.echo(f"Error: {error}", err=True)
        sys.exit(1)
