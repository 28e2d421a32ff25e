"""SemEval-2017 Task 10 (Augenstein et al.), from its organisers' repository at a fixed commit."""

from pathlib import Path

from kpipe import settings
from kpipe.errors import InputError
from kpipe.system.fetching import download

_ZIPS = ("scienceie2017_train.zip", "scienceie2017_dev.zip", "semeval_articles_test.zip")


def download_zips() -> dict[str, Path]:
    try:
        return {name: download(f"{settings.scienceie_url()}/{name}", fixed=True) for name in _ZIPS}
    except InputError as error:
        raise InputError(
            f"{error} Get ScienceIE's three zips from its organisers, and give their folder as `data`."
        ) from error
