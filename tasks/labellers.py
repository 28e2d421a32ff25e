"""Choosing the labeller of a run."""

from pathlib import Path
from typing import NamedTuple

from prefect import runtime

from kpipe.errors import InputError, unknown
from kpipe.extraction.registry import LABELLERS
from kpipe.labelling.spec import LabellerSpec
from kpipe.languages import find_language
from kpipe.storage.artifacts import Artifact
from kpipe.storage.lookup import find_model
from kpipe.storage.names import Names
from kpipe.storage.store import Store
from kpipe.tasks.stages import step


class Choice(NamedTuple):
    """A labeller as the user named it.

    Attributes:
        name: That name.
        folder: Where it lies, if it is a fitted one.
        stored: Its artefact, for the lineage, if it is a model of the store.
    """

    name: str
    folder: Path | None
    stored: list[Artifact]


@step
def find_labeller(name: str) -> Choice:
    """A built-in labeller, or a fitted one by its name or folder. It is kept until this run completes.

    Raises:
        InputError: If the name is unknown.
    """
    trained = Names(Store.open(), "model").all()
    if name not in (*LABELLERS, *trained) and not Path(name).expanduser().is_dir():
        raise unknown(
            "labeller", name, LABELLERS, "Or give a model from train-labeller, by its name or folder."
        )
    found = find_model(name)
    if isinstance(found, str):
        return Choice(name, None, [])
    if isinstance(found, Artifact):
        Store(found.root).pin(runtime.flow_run.id, [found.key])
        return Choice(name, found.folder, [found])
    return Choice(found.name, found, [])


@step
def choose_labeller(
    choice: Choice, encoder: str | None, heads: str | None, pipeline: str | None, language: str = "en"
) -> LabellerSpec:
    """Settle the labeller's settings. Run it on a worker, whose hardware decides the shards' size."""
    if choice.folder is None:
        return LabellerSpec.resolve(choice.name, encoder, heads, pipeline, find_language(language))
    if encoder or heads:
        raise InputError(f"The fitted labeller {choice.name!r} has its own `encoder` and `heads`.")
    return LabellerSpec.of_fitted(choice.folder, choice.name, pipeline)
