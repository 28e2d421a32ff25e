"""Files at `s3://`, `gs://` and `https://` addresses, through fsspec.

A source is copied into the download cache, and is then read like any folder. Output is written to a
temporary folder, and uploaded when it is whole. No error shows a URL's credentials.
"""

import glob
import json
import mimetypes
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

import aiohttp
import fsspec
from filelock import FileLock

from kpipe import settings
from kpipe.errors import InputError
from kpipe.system.hashing import hash_json
from kpipe.system.progress import counted
from kpipe.system.urls import hide_credentials
from kpipe.system.writing import write_json, written_whole

_WEB_SCHEMES = ("http", "https")
_BUCKET_SCHEMES = ("s3", "gs", "gcs")
_N_TRANSFERS = 16  # at once
_LONGEST_SILENCE = 60  # seconds
_VERSION_FIELDS = ("ETag", "etag", "generation", "Last-Modified")
_NETWORK_FAULTS = (
    "ConnectionError",
    "TimeoutError",
    "ClientConnectionError",
    "ClientPayloadError",
    "HTTPClientError",
)


class Mirror(NamedTuple):
    """The local copy of a remote source.

    Attributes:
        urls: By where it lies, the address of each file, without credentials. Unwanted ones are not there.
        folder: The copy of the source, if that is a folder.
        is_file: Whether the source is one file.
    """

    urls: dict[Path, str]
    folder: Path | None
    is_file: bool


class _RemoteFile(NamedTuple):
    path: str  # as its file system takes it
    info: dict[str, Any]

    @property
    def version(self) -> str:
        """What changes when its content does. Empty if the server does not tell."""
        marks = [str(self.info[field]) for field in _VERSION_FIELDS if self.info.get(field)]
        return " ".join([*marks, str(self.info.get("size"))]) if marks else ""


def mirror(url: str, wanted: Callable[[Path], object]) -> Mirror:
    """Bring the cache's copy of a file, folder or glob up to date. Only what has changed is fetched.

    Args:
        url: The source. A web address is always one file.
        wanted: Tells by its path whether a file in a folder or glob is to be fetched.

    Raises:
        InputError: There is no such file, or the server refuses.
        ConnectionError: The network or the server failed. What was fetched is kept for the next call.
    """
    root = settings.cache_folder() / "downloads" / hash_json(["mirror", url])[:16]
    scheme = _scheme(url)
    with _reported(url):
        system, path = _open(url)
        if scheme in _WEB_SCHEMES:
            file = _RemoteFile(path, system.info(path))
            local = root / "files" / _web_file_name(url, file, wanted)
            files, result = {local: file}, Mirror({local: hide_credentials(url)}, None, is_file=True)
        else:
            files, result = _list_bucket(system, scheme, path, root / "files")
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(root / "lock"):
            _delete_all_but(files, root / "files")
            _fetch(
                system,
                {local: file for local, file in files.items() if result.is_file or wanted(local)},
                root,
            )
    return result


def _web_file_name(url: str, file: _RemoteFile, wanted: Callable[[Path], object]) -> Path:
    """The address's host and path. If that has no known ending, it gets the one of the content's type."""
    address = urlsplit(url)
    parts = [part for part in unquote(address.path).split("/") if part.strip(".")]
    name = Path(address.hostname or "host", *(parts or ["index"]))
    if wanted(name):
        return name
    return name.with_name(name.name + (mimetypes.guess_extension(file.info.get("mimetype", "")) or ""))


def _list_bucket(system: Any, scheme: str, path: str, top: Path) -> tuple[dict[Path, _RemoteFile], Mirror]:
    """The files of a source, by where their copies go. As in a local folder, hidden ones are passed over."""
    is_file, is_glob = system.isfile(path), glob.has_magic(path)
    if is_file:
        found = {path: system.info(path)}
    elif is_glob:
        found = system.glob(path, detail=True)
    else:
        found = system.find(path, detail=True)
    named_parts = set(path.split("/")) - {".."}
    files = {
        top.joinpath(*key.split("/")): _RemoteFile(key, info)
        for key, info in found.items()
        if info["type"] == "file"
        and not key.endswith("/")  # a console's mark for an empty folder
        and not any(part.startswith(".") and part not in named_parts for part in key.split("/"))
    }
    if not files:
        system.ls(path.partition("/")[0])  # the calls above hide a refusal; this one raises it
        raise FileNotFoundError(path)
    urls = {local: f"{scheme}://{file.path}" for local, file in files.items()}
    return files, Mirror(urls, None if is_file or is_glob else top / path, is_file)


def _delete_all_but(files: dict[Path, _RemoteFile], top: Path) -> None:
    """What has left the source leaves the cache, and so do the folders that are then empty."""
    for path in sorted(top.rglob("*"), reverse=True):
        if path.is_file() and path not in files:
            path.unlink()
        elif path.is_dir() and not any(path.iterdir()):
            path.rmdir()


def _fetch(system: Any, files: dict[Path, _RemoteFile], root: Path) -> None:
    record = root / "versions.json"
    known: dict[str, str] = {}
    with suppress(FileNotFoundError, ValueError):
        known = json.loads(record.read_bytes())
    versions = {str(local): known[str(local)] for local in files if str(local) in known and local.exists()}
    changed = [
        local for local, file in files.items() if not file.version or versions.get(str(local)) != file.version
    ]

    def fetch_one(local: Path) -> None:
        with written_whole(local) as partial:
            system.get_file(files[local].path, str(partial))
        versions[str(local)] = files[local].version

    try:
        _transfer_each(fetch_one, changed, "Downloading")
    finally:
        write_json(record, versions)


def require_empty(url: str) -> None:
    """Make sure that a remote folder holds nothing yet, as far as its server can tell.

    Raises:
        InputError: It holds something, or the server refuses.
    """
    with _reported(url):
        system, path = _open(url)
        if _scheme(url) in _WEB_SCHEMES:
            return  # which has no listing; `uploaded` looks at each file
        if any(not key.endswith("/") for key in system.find(path)):
            raise InputError(f"{hide_credentials(url)} is already there. Give a new or empty folder.")


@contextmanager
def uploaded(url: str) -> Iterator[Path]:
    """Give a name to write a file or folder under. It is uploaded to `url` if the block succeeds.

    A web server gets a PUT request for each file. If an upload to a bucket fails, the folder's other
    files are deleted again.

    Raises:
        InputError: The server refuses, or a file of the folder is on the web server already.
        ConnectionError: The network or the server failed.
    """
    is_web = _scheme(url) in _WEB_SCHEMES
    with TemporaryDirectory(prefix="kpipe-") as temporary:
        yield (written := Path(temporary, "output"))
        with _reported(url):
            system, path = _open(url)
            targets = _targets(written, path, is_web)
            if is_web and written.is_dir() and any(map(system.exists, targets.values())):
                raise InputError(f"{hide_credentials(url)} is already there. Give a new or empty folder.")
            sent = []

            def send_one(file: Path) -> None:
                options = {"method": "put", "headers": {"Content-Length": str(file.stat().st_size)}}
                system.put_file(str(file), targets[file], **(options if is_web else {}))
                sent.append(targets[file])

            try:
                _transfer_each(send_one, list(targets), "Uploading")
            except BaseException:
                with suppress(Exception):  # the first error matters more
                    for target in sent:
                        system.rm_file(target)
                raise


def _targets(written: Path, path: str, is_web: bool) -> dict[Path, str]:
    if written.is_file():
        return {written: path}
    names = {file: file.relative_to(written).as_posix() for file in written.rglob("*") if file.is_file()}
    if not is_web:
        return {file: f"{path}/{name}" for file, name in names.items()}
    address, mark, query = path.partition("?")
    return {file: f"{address.rstrip('/')}/{quote(name)}{mark}{query}" for file, name in names.items()}


def _transfer_each(transfer: Callable[[Path], None], files: list[Path], doing: str) -> None:
    if files:
        with ThreadPoolExecutor(_N_TRANSFERS) as pool:
            list(counted(pool.map(transfer, files), doing, "files", len(files)))


def _scheme(url: str) -> str:
    return url.partition("://")[0].lower()


def _open(url: str) -> tuple[Any, str]:
    """The file system of a URL, and the path within it. Nothing is cached from an earlier call."""
    scheme, path = _scheme(url), url.partition("://")[2]
    if scheme in _WEB_SCHEMES:
        timeout = aiohttp.ClientTimeout(sock_connect=_LONGEST_SILENCE, sock_read=_LONGEST_SILENCE)
        options = {"trust_env": True, "timeout": timeout}  # which honours the proxy settings
        system = fsspec.filesystem(scheme, encoded=True, client_kwargs=options, skip_instance_cache=True)
        return system, quote(os.fsencode(url.partition("#")[0]), safe="%/:?=&@+,;!$'()*[]")
    if scheme not in _BUCKET_SCHEMES:
        raise InputError(f"{hide_credentials(url)}: a URL must start with s3://, gs://, https:// or http://.")
    if hide_credentials(url) != url:
        raise InputError(
            f"{hide_credentials(url)}: put a bucket's credentials in the environment, not in its URL."
        )
    return fsspec.filesystem(scheme, use_listings_cache=False, skip_instance_cache=True), path.strip("/")


@contextmanager
def _reported(url: str) -> Iterator[None]:
    """Each client library has errors of its own, which quote the URL. So none is chained to the new one."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        # For a web address, fsspec raises FileNotFoundError from whatever went wrong.
        cause = (
            error.__cause__ if isinstance(error, FileNotFoundError) and _scheme(url) in _WEB_SCHEMES else None
        )
        fault = cause or error
        if isinstance(fault, FileNotFoundError):
            raise InputError(f"No such file or folder: {hide_credentials(url)}") from None
        detail = str(fault).replace(url, hide_credentials(url)) or type(fault).__name__
        if isinstance(fault, aiohttp.ClientResponseError):
            detail = f"it answered {fault.status} {fault.message}"
        message = f"Could not use {hide_credentials(url)}: {hide_credentials(detail)}"
        raise (ConnectionError if _may_pass(fault) else InputError)(message) from None


def _may_pass(error: BaseException) -> bool:
    """Classes are compared by name, since importing every client library would take seconds."""
    status = getattr(error, "status", None) or getattr(error, "code", None)
    is_busy = isinstance(status, int) and (status >= 500 or status in (408, 429))
    return is_busy or any(kind.__name__ in _NETWORK_FAULTS for kind in type(error).__mro__)
