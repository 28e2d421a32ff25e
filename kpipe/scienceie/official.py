"""SemEval-2017 Task 10 (Augenstein et al.), from its organisers' repository at a fixed commit."""

from pathlib import Path

from kpipe import settings
from kpipe.fetching import download

_ZIPS = ("scienceie2017_train.zip", "scienceie2017_dev.zip", "semeval_articles_test.zip")


def download_zips() -> dict[str, Path]:
    return {name: download(f"{settings.scienceie_url()}/{name}", fixed=True) for name in _ZIPS}
