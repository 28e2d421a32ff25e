"""Downloads over HTTP that resume, are checked, and show progress."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from urllib.parse import unquote, urlsplit

import httpx
from filelock import FileLock

from kpipe import settings
from kpipe.errors import InputError
from kpipe.hashing import hash_file
from kpipe.progress import progress


def client() -> httpx.Client:
    contact = f" ({settings.contact()})" if settings.contact() else ""
    agent = f"kpipe/{version('kpipe')}{contact} httpx/{httpx.__version__}"
    return httpx.Client(headers={"User-Agent": agent}, follow_redirects=True, timeout=60)


class TryLaterError(ConnectionError):
    """The server is busy, and may have said for how many seconds."""

    def __init__(self, message: str, seconds: float = 0) -> None:
        super().__init__(message)
        self.seconds = seconds


def check(response: httpx.Response) -> httpx.Response:
    """A refusal is bad input; an overloaded server is a passing fault."""
    message = f"{response.url} answered {response.status_code} {response.reason_phrase}."
    if response.status_code in (408, 429) or response.is_server_error:
        raise TryLaterError(message, retry_after(response))
    if response.is_error:
        raise InputError(message)
    return response


def retry_after(response: httpx.Response) -> float:
    return float(wait) if (wait := response.headers.get("Retry-After", "")).isdecimal() else 0


@contextmanager
def network_errors(url: str) -> Iterator[None]:
    try:
        yield
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects) as error:
        raise InputError(f"{url} cannot be fetched: {error}") from error
    except httpx.HTTPError as error:
        raise ConnectionError(f"Could not fetch {url}: {error}") from error


def download(url: str, sha256: str | None = None, *, immutable: bool = False) -> Path:
    """The file in the cache. Unless it has a checksum or is `immutable`, the server is asked if it changed."""
    name = re.sub(r"[^\w.-]", "_", unquote(urlsplit(url).path.rpartition("/")[2])).lstrip(".") or "download"
    folder = settings.cache_folder() / "downloads" / hashlib.sha256(url.encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    target, partial, tag = folder / name, folder / ".partial", folder / ".validator"
    with FileLock(folder / ".lock"):
        if target.exists() and (hash_file(target) == sha256 if sha256 else immutable):
            return target
        if partial.exists() or not target.exists() or sha256 or not _is_unchanged(url, tag):
            _transfer(url, partial, tag, can_resume=bool(sha256 or immutable))
            if sha256 and hash_file(partial) != sha256:
                partial.unlink()
                raise ConnectionError(f"{url} does not match its published checksum.")
            partial.replace(target)
    return target


def _validator(response: httpx.Response) -> str:
    tag = response.headers.get("ETag", "W/")
    return str(response.headers.get("Last-Modified", "") if tag.startswith("W/") else tag)


def _is_unchanged(url: str, tag: Path) -> bool:
    with (
        network_errors(url),
        client() as http,
        http.stream("GET", url, headers={"Accept-Encoding": "identity"}) as response,
    ):
        return tag.exists() and bool(known := tag.read_text()) and _validator(check(response)) == known


def _transfer(url: str, partial: Path, tag: Path, *, can_resume: bool) -> None:
    """`If-Range` makes the server send all of a file that changed since the part was fetched."""
    validator = tag.read_text() if tag.exists() else ""
    have = partial.stat().st_size if partial.exists() and (validator or can_resume) else 0
    have = max(0, have - 1)  # so that the range is never empty
    headers = {"Accept-Encoding": "identity"}
    if have:
        headers |= {"Range": f"bytes={have}-"} | ({"If-Range": validator} if validator else {})
    with network_errors(url), client() as http, http.stream("GET", url, headers=headers) as response:
        if response.status_code == 416:
            partial.unlink()
            raise ConnectionError(f"{url} has become shorter since part of it was fetched.")
        have *= check(response).status_code == 206
        size = have + int(response.headers.get("Content-Length", 0))
        with partial.open("ab") as file, progress(f"Downloading {url[-30:]}", size or None, "B", have) as bar:
            file.truncate(have)
            tag.write_text(_validator(response))
            for block in response.iter_raw():
                bar.update(file.write(block))
