"""Settings, each read from an environment variable when it is needed.

An empty variable counts as unset. A function then returns its default, or None where the caller chooses one.
docs/flows.md lists the defaults.
"""

import os
import re
from pathlib import Path

import platformdirs

from kpipe.errors import InputError

# Such as `s3://`, also once `Path` has made one slash of the two. One letter would be a drive.
_URL_SCHEME = re.compile(r"[A-Za-z][\w+.:-]+:(/|$)")


def store_folder() -> Path:
    """`KPIPE_STORE`: where builds and models are kept. Raises `InputError` if it is a URL."""
    return _folder("KPIPE_STORE", platformdirs.user_data_dir("kpipe"))


def cache_folder() -> Path:
    """`KPIPE_CACHE`: where downloads are kept. Raises `InputError` if it is a URL."""
    return _folder("KPIPE_CACHE", platformdirs.user_cache_dir("kpipe"))


def spacy_pipeline() -> str | None:
    """`KPIPE_SPACY`: an installed spaCy pipeline or a folder, in place of en_core_web_sm."""
    return os.environ.get("KPIPE_SPACY") or None


def device() -> str | None:
    """`KPIPE_DEVICE`: a torch device such as `cpu` or `cuda:1`."""
    return os.environ.get("KPIPE_DEVICE") or None


def precision() -> str | None:
    """`KPIPE_PRECISION`: `float32`, `bfloat16`, `float16` or `int8`."""
    return os.environ.get("KPIPE_PRECISION") or None


def contact() -> str | None:
    """`KPIPE_CONTACT`: the operator's e-mail address or web page, which Wikimedia asks clients to send."""
    return os.environ.get("KPIPE_CONTACT") or None


def dumps_url() -> str:
    """`KPIPE_DUMPS_URL`: Wikimedia's dump host, or a mirror of it."""
    return _url("KPIPE_DUMPS_URL", "https://dumps.wikimedia.org")


def api_url() -> str:
    """`KPIPE_API_URL`: the MediaWiki API that the source `random` draws from."""
    return _url("KPIPE_API_URL", "https://en.wikipedia.org/w/api.php")


def scienceie_url() -> str:
    """`KPIPE_SCIENCEIE_URL`: the folder with ScienceIE's three zips."""
    repository = "https://raw.githubusercontent.com/ScienceIE/scienceie.github.io"
    return _url("KPIPE_SCIENCEIE_URL", f"{repository}/e24517ea1c00d63b94f999e8028643fd24f67544/resources")


def local_folder(path: str | Path, what: str) -> Path:
    """The absolute path of a folder that the user gave. It need not exist.

    Args:
        path: As it was given, perhaps relative or with `~`.
        what: What an error calls it, such as "KPIPE_STORE".

    Raises:
        InputError: If it is a URL, which would otherwise become a local folder such as `s3:`.
    """
    if _URL_SCHEME.match(str(path)):
        raise InputError(f"{what} must be a local or mounted folder, not a URL: {path}")
    return Path(path).expanduser().resolve()


def _url(variable: str, default: str) -> str:
    return (os.environ.get(variable) or default).rstrip("/")


def _folder(variable: str, default: str) -> Path:
    return local_folder(os.environ.get(variable) or default, variable)
