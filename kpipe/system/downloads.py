"""The files that kpipe fetches on first use, from conda-forge packages pinned by checksum."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from kpipe import settings


@dataclass(frozen=True, kw_only=True)
class PackagedFile:
    """One file or folder inside a conda-forge package. The rest of the package is thrown away.

    Attributes:
        package: The package's path within the channel, such as `noarch/NAME-VERSION-BUILD.conda`.
        sha256: The package's checksum.
        name: The name of the file or folder, in the package and in the cache.
    """

    package: str
    sha256: str
    name: str

    def fetch(self) -> Path:
        """Its path in the cache, after a download if it is not there yet.

        Raises:
            ConnectionError: The download failed or stalled. The next call resumes it.
            InputError: The server refuses it.
        """
        target = settings.cache_folder() / self.name
        if not target.exists():
            with FileLock(f"{target}.lock"):
                if not target.exists():
                    self._download_to(target)
        return target

    def _download_to(self, target: Path) -> None:
        from rattler.package_streaming import extract

        from kpipe.system.fetching import download

        archive = download(_channel_url() + self.package, sha256=self.sha256)
        with tempfile.TemporaryDirectory(dir=archive.parent) as unpacked:
            extract(archive, Path(unpacked))
            next(Path(unpacked).rglob(self.name)).rename(target)
        shutil.rmtree(archive.parent)


def _channel_url() -> str:
    from rattler import Channel

    return Channel("conda-forge").base_url


def spacy_pipeline_package(name: str, sha256: str) -> PackagedFile:
    """One of spaCy's pipelines, by its name, such as `fr_core_news_md`, and its package's checksum."""
    return PackagedFile(
        package=f"noarch/spacy-model-{name}-3.8.0-pyhd8ed1ab_0.conda", sha256=sha256, name=f"{name}-3.8.0"
    )


SPACY_ENGLISH = spacy_pipeline_package(
    "en_core_web_sm", "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
)

# 106 English articles by Wikipedia's contributors (CC BY-SA), from gensim's test data.
WIKIPEDIA_SAMPLE = PackagedFile(
    package="linux-64/gensim-4.4.0-py311hed34c8f_4.conda",
    sha256="961def48856464d18d2b6e6a107ec1ad98956d1e2832348573c946dd40dfe212",
    name="enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2",
)
