"""Telling URLs from paths, and showing them without their credentials."""

import re
from pathlib import Path

from kpipe.system.hashing import hash_json

_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_URL_AS_PATH = re.compile(r"^([a-z][a-z0-9+.-]+):/", re.IGNORECASE)
# A password may hold a slash, as an S3 secret often does. A port's number is no password.
_USER = re.compile(r"(?<=://)(?:[^\s/?#]*|[^\s/:?#]*:(?!\d+/)[^\s@]*)@")
_QUERY = re.compile(r"""(://[^\s?]*)\?(?!query-[0-9a-f]{8}\b)([^\s'"]*[^\s'".,:)])""")
_CREDENTIAL_NAME = re.compile(
    r"^x-(amz|goog)-|^s[a-z]{1,4}$|auth|expires|key|pass|secret|sig|token|accessid", re.IGNORECASE
)


def is_url(source: str) -> bool:
    """Whether a source starts like `s3://`."""
    return bool(_URL.match(source))


def url_in(path: Path) -> str | None:
    """The URL that a command's argument held, if it held one. `Path` has made one slash of its two."""
    text = _URL_AS_PATH.sub(r"\1://", path.as_posix())
    return text if is_url(text) else None


def hide_credentials(text: str) -> str:
    """The text with each URL in it made safe to store and show.

    A user name and password are removed. Any value in a query may be a secret, so a query is replaced
    by a short hash, which leaves out signatures and tokens and so stays the same when those are renewed.

    >>> hide_credentials("https://ann:secret@example.org/a.pdf?token=secret")
    'https://example.org/a.pdf'
    """
    return _QUERY.sub(_without_query, _USER.sub("", text))


def _without_query(found: re.Match[str]) -> str:
    address, query = found.groups()
    is_web_address = found.string[: found.start()].lower().endswith(("http", "https"))
    if not is_web_address and "=" not in query:
        return found[0]  # the question mark of a glob
    kept = [pair for pair in query.split("&") if not _CREDENTIAL_NAME.search(pair.partition("=")[0])]
    return f"{address}?query-{hash_json(kept)[:8]}" if kept else address
