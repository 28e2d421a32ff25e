"""The credential and the databases of the Prefect servers that kpipe starts, in `PREFECT_HOME/kpipe`."""

import secrets
import sqlite3
import stat
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from prefect.settings import get_current_settings

from kpipe.system.progress import say
from kpipe.system.writing import written_whole


def private_folder() -> Path:
    """`PREFECT_HOME/kpipe`, made if need be. Only its owner can look inside."""
    folder = get_current_settings().home.resolve() / "kpipe"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    return folder


def users_credential() -> str | None:
    """The `user:password` that the user has set for Prefect's client or server, if any."""
    settings = get_current_settings()
    secret = settings.api.auth_string or settings.server.api.auth_string
    return secret.get_secret_value() if secret else None


def credential_file() -> Path:
    """The file with kpipe's own `user:password`, which only its owner reads.

    A new credential is generated if there is none, or if others have been allowed to read it.
    """
    path = private_folder() / "credential"
    with FileLock(path.with_suffix(".lock")):
        if not _holds_a_secret(path):
            with written_whole(path) as partial:
                partial.write_text(f"kpipe:{secrets.token_urlsafe(32)}\n")
                partial.chmod(0o600)
            path.chmod(0o600)  # also where it has replaced a file of a wider mode
    return path


def temporary_database() -> str:
    """The URL of the temporary server's database.

    It is kept only because making one takes seconds. Each version of Prefect has its own.
    """
    return _url_of(private_folder() / f"runs-{version('prefect')}.db")


def lasting_database(pool: str) -> str:
    """The URL of the database of `kpipe up`: one that the user has named, or else kpipe's own.

    Prefect's default database is never changed. But if it has the work pool `pool`, then kpipe's own
    begins as a copy of it, with its deployments and schedules.
    """
    settings = get_current_settings()
    default, own = settings.home / "prefect.db", private_folder() / "up.db"
    named = settings.server.database.connection_url
    if named and named.get_secret_value() != _url_of(default):
        return named.get_secret_value()
    with FileLock(own.with_suffix(".lock")):
        if not own.exists() and _has_work_pool(default, pool):
            with written_whole(own) as partial, _read_only(default) as source:
                source.execute("VACUUM INTO ?", [str(partial)])
            say(f"Copied the deployments and schedules of {default} to {own}, which kpipe uses from now on.")
    return _url_of(own)


def _holds_a_secret(path: Path) -> bool:
    if not path.exists() or path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        return False
    content = path.read_bytes()
    _, _, password = content.strip().partition(b":")
    return bool(password) and content.isascii()


def _has_work_pool(database: Path, pool: str) -> bool:
    try:
        with _read_only(database) as connection:
            return bool(connection.execute("SELECT 1 FROM work_pool WHERE name = ?", [pool]).fetchone())
    except sqlite3.DatabaseError:  # there is none, or it is not Prefect's
        return False


def _read_only(database: Path) -> "closing[sqlite3.Connection]":
    return closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True))


def _url_of(database: Path) -> str:
    return f"sqlite+aiosqlite:///{database}"
