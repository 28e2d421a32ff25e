"""What a model's name stands for."""

from pathlib import Path

from kpipe import settings
from kpipe.errors import unknown
from kpipe.extraction.registry import BUILT_IN
from kpipe.storage.artifacts import Artifact
from kpipe.storage.names import Names
from kpipe.storage.store import Store


def find_model(model: str | Path) -> str | Artifact | Path:
    """A built-in model's name, else a trained model in the store, else a model's folder.

    Raises:
        InputError: If it is none of these, or the trained model is damaged.
    """
    if isinstance(model, str) and model in BUILT_IN:
        return model
    trained = Names(Store(settings.store_folder()), "model").all()
    if isinstance(model, str) and model in trained:
        return Names(Store.open(), "model").current(model)
    if str(model) and (folder := Path(model).expanduser()).is_dir():
        return folder.resolve()
    raise unknown("model", str(model), [*BUILT_IN, *trained], "Or give a model's folder.")
