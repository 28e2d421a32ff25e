"""Where a command's output goes: a local path, or a URL."""

from contextlib import AbstractContextManager
from pathlib import Path

from kpipe.errors import InputError
from kpipe.system.urls import hide_credentials, url_in
from kpipe.system.writing import written_output


def written_to(output: Path) -> AbstractContextManager[Path]:
    """Give the name to write a file or folder under. It appears at `output` if the block succeeds."""
    url = url_in(output)
    if url is None:
        return written_output(output)
    from kpipe.system.remote import uploaded

    return uploaded(url)


def require_new_folder(output: Path) -> None:
    """Make sure that a folder can be written at `output` with nothing lost.

    Raises:
        InputError: There is a file there, or a folder that is not empty.
    """
    if url := url_in(output):
        from kpipe.system.remote import require_empty

        require_empty(url)
    elif output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output} is already there. Give a new or empty folder.")


def describe_output(output: Path) -> str:
    """The path, or the URL without its credentials."""
    return hide_credentials(url_in(output) or str(output))
