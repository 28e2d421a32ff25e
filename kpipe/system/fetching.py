"""HTTP, and downloads that resume, are checked and show progress."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from urllib.parse import unquote, urlsplit

import httpx
from filelock import FileLock

from kpipe import settings
from kpipe.errors import InputError
from kpipe.system.hashing import hash_file, hash_json
from kpipe.system.progress import progress

_LONGEST_WAIT = 900  # seconds
_AS_STORED = {"Accept-Encoding": "identity"}  # so that byte ranges and checksums are the file's own


@contextmanager
def connect(url: str) -> Iterator[httpx.Client]:
    """A client that says who is asking. Network faults come out as ConnectionError, which is retried."""
    contact = f" ({settings.contact()})" if settings.contact() else ""
    agent = f"kpipe/{version('kpipe')}{contact} httpx/{httpx.__version__}".encode()
    try:
        with httpx.Client(headers={b"User-Agent": agent}, follow_redirects=True, timeout=60) as client:
            yield client
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects) as error:
        raise InputError(f"{url} cannot be fetched: {error}") from error
    except httpx.HTTPError as error:
        raise ConnectionError(f"Could not fetch {url}: {error}") from error


def check(response: httpx.Response) -> httpx.Response:
    """A refusal is bad input. A busy server is a passing fault, raised after the wait that it asks for."""
    message = f"{response.url} answered {response.status_code} {response.reason_phrase}."
    if response.status_code in (408, 429) or response.is_server_error:
        wait_as_asked(response)
        raise ConnectionError(message)
    if response.is_error:
        raise InputError(message)
    return response


def wait_as_asked(response: httpx.Response, default: float = 0) -> None:
    asked = response.headers.get("Retry-After", "")
    time.sleep(min(float(asked), _LONGEST_WAIT) if asked.isdecimal() else default)


def download(url: str, folder: Path | None = None, *, sha256: str | None = None, fixed: bool = False) -> Path:
    """The file, in the cache. Unless it is `fixed` or has a checksum, the server is asked if it changed."""
    name = re.sub(r"[^\w.-]", "_", unquote(urlsplit(url).path.rpartition("/")[2])).lstrip(".") or "download"
    folder = folder or settings.cache_folder() / "downloads" / hash_json(url)[:16]
    target, partial, tag, lock = (
        folder / n for n in (name, f".{name}.partial", f".{name}.tag", f".{name}.lock")
    )
    with FileLock(lock), connect(url) as client:
        if target.exists() and (
            hash_file(target) == sha256 if sha256 else fixed or _is_unchanged(client, url, tag)
        ):
            return target
        target.unlink(missing_ok=True)
        _transfer(client, url, partial, tag, is_fixed=bool(sha256 or fixed))
        if sha256 and hash_file(partial) != sha256:
            partial.unlink()
            raise ConnectionError(f"{url} does not match its published checksum.")
        return partial.replace(target)


def _validator(response: httpx.Response) -> str:
    tag = response.headers.get("ETag", "W/")
    return str(response.headers.get("Last-Modified", "") if tag.startswith("W/") else tag)


def _is_unchanged(client: httpx.Client, url: str, tag: Path) -> bool:
    with client.stream("GET", url, headers=_AS_STORED) as response:
        return tag.exists() and bool(known := tag.read_text()) and _validator(check(response)) == known


def _transfer(client: httpx.Client, url: str, partial: Path, tag: Path, *, is_fixed: bool) -> None:
    """`If-Range` makes the server send all of a file that has changed since the part was fetched."""
    validator = tag.read_text() if tag.exists() else ""
    have = partial.stat().st_size if partial.exists() and (validator or is_fixed) else 0
    have = max(0, have - 1)  # so that the range is never empty
    resuming = {"Range": f"bytes={have}-"} | ({"If-Range": validator} if validator else {})
    with client.stream("GET", url, headers=_AS_STORED | (resuming if have else {})) as response:
        if response.status_code == 416:
            partial.unlink()
            raise ConnectionError(f"{url} has become shorter since a part of it was fetched.")
        have *= check(response).status_code == 206
        size = have + int(response.headers.get("Content-Length", 0))
        with partial.open("ab") as file, progress(f"Downloading {url[-30:]}", size or None, "B", have) as bar:
            file.truncate(have)
            tag.write_text(_validator(response))
            for block in response.iter_raw():
                bar.update(file.write(block))
