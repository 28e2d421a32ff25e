"""SemEval-2017 Task 10 (Augenstein et al.), from its organisers' repository at a fixed commit."""

import zipfile
from pathlib import Path

from kpipe import settings
from kpipe.errors import InputError
from kpipe.system.fetching import download

_ZIPS = ("scienceie2017_train.zip", "scienceie2017_dev.zip", "semeval_articles_test.zip")


def download_zips() -> dict[str, Path]:
    """The three zips in the cache, by their names. Any that is missing, or is no zip, is fetched.

    Raises:
        InputError: If the server refuses, or sends something else, such as an error page.
        ConnectionError: If the transfer fails.
    """
    folder = settings.scienceie_url()
    try:
        return {name: download(f"{folder}/{name}", fixed=True, validate=_check_zip) for name in _ZIPS}
    except InputError as error:
        raise InputError(
            f"{error} Get ScienceIE's three zips from its organisers, and give their folder as `data`."
        ) from error


def _check_zip(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        raise InputError("it is not a zip file, or is cut short.")
