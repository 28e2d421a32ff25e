"""The command group, and how errors reach the user."""

import errno
import io
import os
import sys
from pkgutil import resolve_name

import click

from kpipe.cli.signals import tidy_exit_on_signals
from kpipe.errors import InputError
from kpipe.system.imports import collect_garbage_seldom

# Each is the function of that name in the file of that name.
_COMMANDS = "catalog diff export extract gc lineage report rm run schedule sql up use verify".split()


class _LazyGroup(click.Group):
    """Imports only the command that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # An unknown name needs all commands, for click to suggest the nearest.
        for name in [cmd_name] if cmd_name in _COMMANDS else _COMMANDS:
            self.add_command(resolve_name(f"kpipe.cli.{name}:{name}"))
        return super().get_command(ctx, cmd_name)


@click.group(
    cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="kpipe")
def kpipe() -> None:
    """Turn unlabelled text into a keyphrase dataset and a fast keyphrase model.

    Builds and models are kept in the folder KPIPE_STORE, by default in your data folder.
    """


def main() -> None:
    """Run the command in `sys.argv`, and exit. Bad input gives one line on standard error, and status 1."""
    collect_garbage_seldom()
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
