import tarfile
from pathlib import Path

import pytest

from kpipe.storage.store import Store


@pytest.fixture
def old_store(store):
    """A store of format 1: the corpora `wiki` and `docs`, and the models `wiki` and `best`."""
    with tarfile.open(Path(__file__).parents[1] / "fixtures" / "store-format-1.tar.xz") as archive:
        archive.extractall(store, filter="data")
    return Store.open()
