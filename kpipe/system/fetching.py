"""HTTP, and downloads that resume, are checked and show progress."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from urllib.parse import unquote, urlsplit

import httpx
from filelock import FileLock

from kpipe import settings
from kpipe.errors import InputError
from kpipe.system.hashing import hash_file, hash_json
from kpipe.system.progress import progress, say
from kpipe.system.urls import hide_credentials

Validate = Callable[[Path], object]

_LONGEST_WAIT = 900  # seconds
_LONGEST_SILENCE = 60  # seconds
_AS_STORED = {"Accept-Encoding": "identity"}  # so that byte ranges and checksums are the file's own


@contextmanager
def connect(url: str) -> Iterator[httpx.Client]:
    """An HTTP client whose User-Agent names kpipe and `KPIPE_CONTACT`.

    Args:
        url: What the block fetches. It is only used in error messages.

    Raises:
        InputError: The URL is malformed, or redirects without end.
        ConnectionError: The network failed. Tasks retry this.
    """
    contact = f" ({settings.contact()})" if settings.contact() else ""
    agent = f"kpipe/{version('kpipe')}{contact} httpx/{httpx.__version__}".encode()
    headers = {b"User-Agent": agent}
    try:
        with httpx.Client(headers=headers, follow_redirects=True, timeout=_LONGEST_SILENCE) as client:
            yield client
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects) as error:
        raise InputError(hide_credentials(f"{url} cannot be fetched: {error}")) from None
    except httpx.HTTPError as error:
        raise ConnectionError(hide_credentials(f"Could not fetch {url}: {error}")) from None


def check(response: httpx.Response) -> httpx.Response:
    """The response itself, unless its status is an error.

    Raises:
        ConnectionError: The server is busy or broken. This comes after the wait that it asks for.
        InputError: The server refuses the request, so that trying again cannot help.
    """
    message = hide_credentials(f"{response.url} answered {response.status_code} {response.reason_phrase}.")
    if response.status_code in (408, 429) or response.is_server_error:
        wait_as_asked(response)
        raise ConnectionError(message)
    if response.status_code == httpx.codes.FORBIDDEN:
        raise InputError(f"{message} {_why_forbidden()}")
    if response.is_error:
        raise InputError(message)
    return response


def _why_forbidden() -> str:
    if settings.contact():
        return (
            "It was sent the contact in KPIPE_CONTACT, so it may block your network: try later, or a mirror."
        )
    return (
        "Wikimedia's servers, among others, refuse a client whose User-Agent gives no contact: "
        "set KPIPE_CONTACT to your e-mail address or web page."
    )


def size_of(client: httpx.Client, url: str) -> int:
    """A file's length in bytes, or 0 if the server does not tell. Raises as `check` does."""
    response = client.head(url, headers=_AS_STORED)
    if response.status_code in (httpx.codes.METHOD_NOT_ALLOWED, httpx.codes.NOT_IMPLEMENTED):
        with client.stream("GET", url, headers=_AS_STORED) as response:
            pass  # the headers are enough
    return int(check(response).headers.get("Content-Length", 0))


def serves_ranges(client: httpx.Client, url: str) -> bool:
    """Whether the server will send a part of this file. Raises as `check` does."""
    with client.stream("GET", url, headers=_AS_STORED | {"Range": "bytes=0-0"}) as response:
        return check(response).status_code == httpx.codes.PARTIAL_CONTENT


def fetch_range(client: httpx.Client, url: str, start: int, stop: int) -> bytes:
    """A file's bytes from `start` to `stop`. Raises as `check` does, also if other bytes come."""
    with client.stream("GET", url, headers=_AS_STORED | {"Range": f"bytes={start}-{stop - 1}"}) as response:
        is_partial = check(response).status_code == httpx.codes.PARTIAL_CONTENT
        if not is_partial or len(response.read()) != stop - start:
            raise ConnectionError(f"{hide_credentials(url)} did not give the bytes that were asked for.")
        return response.content


def describe_size(n_bytes: int) -> str:
    """A number of bytes for a message.

    >>> describe_size(46_120_000_000)
    '46.1 GB'
    """
    unit, size = next((pair for pair in (("GB", 1e9), ("MB", 1e6)) if n_bytes >= pair[1]), ("kB", 1e3))
    return f"{n_bytes / size:.1f} {unit}"


def wait_as_asked(response: httpx.Response, default: float = 0) -> None:
    """Sleep for the seconds in the `Retry-After` header, 15 minutes at most, or else for `default`."""
    asked = response.headers.get("Retry-After", "")
    time.sleep(min(float(asked), _LONGEST_WAIT) if asked.isdecimal() else default)


def download(
    url: str,
    folder: Path | None = None,
    *,
    sha256: str | None = None,
    fixed: bool = False,
    validate: Validate | None = None,
) -> Path:
    """Fetch a file into the cache, unless it is there already. A broken transfer resumes.

    Args:
        url: The file's address.
        folder: Where to keep it. By default, a folder of its own under `KPIPE_CACHE`.
        sha256: Its published checksum.
        fixed: Whether it never changes. Without this or `sha256`, the server is asked each time.
        validate: Raises `InputError`, with the reason, for a file that is not of the expected kind,
            such as an error page. It must judge by content and not by name. A new file that fails
            is not kept, and a cached file that fails is fetched again.

    Returns:
        The file's path.

    Raises:
        InputError: The server refuses, or the file fails `validate`.
        ConnectionError: The transfer failed, or the file does not match `sha256`.
    """
    name = _file_name(url)
    folder = folder or settings.cache_folder() / "downloads" / hash_json(url)[:16]
    target = folder / name
    partial = folder / f".{name}.partial"
    tag = folder / f".{name}.tag"  # the server's name for the version that was fetched

    def is_current(client: httpx.Client) -> bool:
        if sha256:
            return hash_file(target) == sha256
        return fixed or _is_unchanged(client, url, tag)

    with FileLock(folder / f".{name}.lock"), connect(url) as client:
        if target.exists() and not _fault_of(target, validate) and is_current(client):
            return target
        target.unlink(missing_ok=True)
        _transfer(client, url, partial, tag, is_fixed=bool(sha256 or fixed))
        if sha256 and hash_file(partial) != sha256:
            partial.unlink()
            raise ConnectionError(f"{hide_credentials(url)} does not match its published checksum.")
        if fault := _fault_of(partial, validate):
            partial.unlink()
            raise InputError(f"{hide_credentials(url)} did not give the expected file: {fault}")
        return partial.replace(target)


def _file_name(url: str) -> str:
    last_part = unquote(urlsplit(url).path.rpartition("/")[2])
    return re.sub(r"[^\w.-]", "_", last_part).lstrip(".") or "download"


def _fault_of(path: Path, validate: Validate | None) -> InputError | None:
    try:
        if validate:
            validate(path)
    except InputError as error:
        return error
    return None


def _version_of(response: httpx.Response) -> str:
    """A strong ETag, or else the date of the last change: the two things that `If-Range` takes."""
    etag: str = response.headers.get("ETag", "")
    if etag and not etag.startswith("W/"):
        return etag
    return str(response.headers.get("Last-Modified", ""))


def _read_tag(tag: Path) -> str:
    return tag.read_text() if tag.exists() else ""


def _is_unchanged(client: httpx.Client, url: str, tag: Path) -> bool:
    known = _read_tag(tag)
    if not known:
        return False
    with client.stream("GET", url, headers=_AS_STORED) as response:
        return _version_of(check(response)) == known


def _transfer(client: httpx.Client, url: str, partial: Path, tag: Path, *, is_fixed: bool) -> None:
    """Fetch what `partial` lacks. With `If-Range`, the server sends all of a file that has changed."""
    known = _read_tag(tag)
    offset = 0
    if partial.exists() and (known or is_fixed):
        offset = max(0, partial.stat().st_size - 1)  # one byte again, so that the range is never empty
    headers = dict(_AS_STORED)
    if offset:
        headers["Range"] = f"bytes={offset}-"
        if known:
            headers["If-Range"] = known

    with client.stream("GET", url, headers=headers) as response:
        if response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            partial.unlink(missing_ok=True)
            raise ConnectionError(
                f"{hide_credentials(url)} has become shorter since a part of it was fetched."
            )
        if check(response).status_code != httpx.codes.PARTIAL_CONTENT:
            offset = 0
        size = offset + int(response.headers.get("Content-Length", 0))
        if size:
            say(f"Downloading {describe_size(size - offset)} from {hide_credentials(url)}")
        bar = progress(f"Downloading {hide_credentials(url)[-30:]}", size or None, "B", offset)
        with bar, partial.open("ab") as file:
            file.truncate(offset)
            tag.write_text(_version_of(response))
            for block in response.iter_raw():
                bar.update(file.write(block))
