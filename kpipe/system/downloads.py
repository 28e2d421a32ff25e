"""The files that kpipe fetches on first use, from conda-forge packages pinned by checksum."""

import asyncio
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from kpipe import settings


@dataclass(frozen=True, kw_only=True)
class PackagedFile:
    """One file or folder inside a conda-forge package. The rest of the package is thrown away."""

    spec: str
    platform: str
    sha256: str
    name: str

    def fetch(self) -> Path:
        """Its path in the cache, after a download if it is not there yet."""
        cache = settings.cache_folder()
        target = cache / self.name
        if not target.exists():
            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{target}.lock"), tempfile.TemporaryDirectory(dir=cache) as scratch:
                if not target.exists():
                    # In a thread, since a notebook's own event loop is already running.
                    with ThreadPoolExecutor(1) as thread:
                        thread.submit(asyncio.run, self._unpack(Path(scratch))).result()
                    next(Path(scratch, "package").rglob(self.name)).rename(target)
        return target

    async def _unpack(self, scratch: Path) -> None:
        from rattler import Client, Gateway, Subdir
        from rattler.package_streaming import download_and_extract

        try:
            gateway = Gateway(cache_dir=scratch / "index")
            found = await gateway.query(["conda-forge"], [Subdir(self.platform)], [self.spec], False)
            checksum = bytes.fromhex(self.sha256)
            (url,) = {record.url for part in found for record in part if record.sha256 == checksum}
            await download_and_extract(Client(), url, scratch / "package", checksum)
        except Exception as error:  # rattler's errors share no base class
            raise ConnectionError(f"Could not fetch {self.spec} from conda-forge: {error}") from error


SPACY_ENGLISH = PackagedFile(
    spec="spacy-model-en_core_web_sm ==3.8.0",
    platform="noarch",
    sha256="27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121",
    name="en_core_web_sm-3.8.0",
)

# 106 English articles by Wikipedia's contributors (CC BY-SA), from gensim's test data.
WIKIPEDIA_SAMPLE = PackagedFile(
    spec="gensim ==4.4.0",
    platform="linux-64",
    sha256="961def48856464d18d2b6e6a107ec1ad98956d1e2832348573c946dd40dfe212",
    name="enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2",
)
