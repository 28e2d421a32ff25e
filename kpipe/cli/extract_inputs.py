"""The documents that `kpipe extract` is given: files, folders or standard input."""

import os
import shutil
import stat
import sys
from collections.abc import Collection, Iterable, Iterator
from io import UnsupportedOperation
from pathlib import Path
from tempfile import TemporaryFile
from typing import TextIO

import click

from kpipe.documents import formats
from kpipe.documents.reading import Columns, Document, decode, find_files, read_files, read_stream
from kpipe.errors import InputError
from kpipe.system.outputs import describe_output
from kpipe.system.paths import describe_endings
from kpipe.system.urls import hide_credentials, url_in

STANDARD_INPUT_FORMATS = (*(each.name for each in formats.FORMATS), "lines")


def read_inputs(
    inputs: tuple[str, ...], piped: str, columns: Columns, output: Path | None
) -> Iterator[Document]:
    """Stream the documents of the command's arguments or, if there are none, of standard input.

    Args:
        inputs: Files, folders, globs and URLs, or `-` for standard input.
        piped: What standard input holds, one of `STANDARD_INPUT_FORMATS`.
        columns: The columns that the user named.
        output: Where the results go, if not to standard output.

    Raises:
        InputError: There is no input, one cannot be read, or the results would overwrite one.
    """
    if inputs and inputs != ("-",):
        return _from_files(inputs, columns, output)
    if inputs or not sys.stdin.isatty():
        return _from_standard_input(piped, columns, output)
    raise InputError("Give files or folders, or pipe text in: echo 'Some text.' | kpipe extract")


def _from_files(inputs: tuple[str, ...], columns: Columns, output: Path | None) -> Iterator[Document]:
    found = find_files(inputs)
    _refuse_to_overwrite_remote(inputs, found.files, output)
    _refuse_to_overwrite(((name, path.stat()) for name, path in found.files.items()), output)
    if found.unread:
        click.echo(f"Passed over files that kpipe does not read: {describe_endings(found.unread)}.", err=True)
    n_read = 0
    for content in read_files(
        found.files, columns, among_several=len(found.files) > 1, optional=found.optional
    ):
        if content.fault:
            click.echo(f"Passed over: {content.fault}", err=True)
        else:
            n_read += 1
        yield from content.documents
    if not n_read:
        raise InputError("None of the files can be read.")


def _from_standard_input(piped: str, columns: Columns, output: Path | None) -> Iterator[Document]:
    _refuse_to_overwrite([("standard input", _status_of(sys.stdin))], output)
    if piped == "lines":
        for number, line in enumerate(sys.stdin.buffer, 1):
            yield Document(str(number), decode(line, f"Line {number}").rstrip("\r\n"), {})
        return
    with TemporaryFile() as copy:  # some readers go back in their file, which a pipe does not allow
        shutil.copyfileobj(sys.stdin.buffer, copy)
        copy.seek(0)
        yield from read_stream(copy, "stdin", formats.format_named(piped), columns)


def _refuse_to_overwrite(inputs: Iterable[tuple[str, os.stat_result | None]], output: Path | None) -> None:
    """Files are compared by identity, so that no link or second name hides an input."""
    if output and not output.exists():
        return
    written = output.stat() if output else _status_of(sys.stdout)
    if written is None or not stat.S_ISREG(written.st_mode):
        return
    for name, status in inputs:
        if status and os.path.samestat(status, written):
            what = f"--output {output}" if output else "Standard output"
            raise InputError(f"{what} is also an input ({name}). Write to a file outside the inputs.")


def _refuse_to_overwrite_remote(inputs: tuple[str, ...], names: Collection[str], output: Path | None) -> None:
    if output is None or not url_in(output):
        return
    below_first = [f"{hide_credentials(inputs[0]).rstrip('/')}/{name}" for name in names]
    if describe_output(output) in (*names, *below_first):
        raise InputError(f"--output {describe_output(output)} is also an input. Write to another address.")


def _status_of(stream: TextIO) -> os.stat_result | None:
    try:
        return os.fstat(stream.fileno())
    except UnsupportedOperation:  # it is in memory, as in a notebook
        return None
