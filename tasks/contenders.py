"""The models that `evaluate` scores: the name of each one's scores, and all that its phrases depend on."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kpipe import settings
from kpipe.extraction.fingerprint import analysis_fingerprint
from kpipe.extraction.model_folders import is_fitted_labeller
from kpipe.extraction.registry import LABELLERS, load_model
from kpipe.labelling.spec import DEFAULT_ENCODERS, LabellerSpec, load_labeller
from kpipe.languages import ENGLISH
from kpipe.storage.artifacts import Artifact
from kpipe.storage.lookup import find_model
from kpipe.system.hashing import hash_folder
from kpipe.tasks.labelling import LABELS_VERSION
from kpipe.tasks.pretrained import find_pipeline
from kpipe.tasks.stages import keyed_fields, step

if TYPE_CHECKING:
    from kpipe.extraction.extractor import Extractor

_ALWAYS_SCORED = "noun-phrases"  # what one gets with no model at all


@dataclass(frozen=True)
class Contender:
    """A model to be scored.

    Attributes:
        name: The `model` of its rows in the `metrics` view.
        identity: All that its phrases depend on. It is part of the evaluation's key.
        source: What it is loaded from: a baseline's name, a folder, or a labeller's settings.
        stored: Its artefact, if it is a model of the store.
    """

    name: str
    identity: dict[str, Any]
    source: str | Path | LabellerSpec = field(compare=False, repr=False)
    stored: list[Artifact] = field(compare=False, repr=False, default_factory=list)

    def load(self) -> "Extractor":
        """The model itself."""
        if isinstance(self.source, LabellerSpec):
            return load_labeller(self.source)
        return load_model(self.source)


@step
def find_contenders(models: list[str], encoder: str | None, heads: str | None) -> list[Contender]:
    """Look up the models, and add the baseline that they all stand beside.

    A built-in model that a setting changes is named with that setting, as in `salience (heads 3.9,4.0)`,
    so that its scores do not take the place of the plain model's.

    Args:
        models: Built-in models, trained models' names, or folders.
        encoder: For the labellers among them, an encoder in place of their own.
        heads: For `salience`, attention heads in place of the encoder's.

    Raises:
        InputError: If a model, the encoder or the heads are unknown.
    """
    found = {name: find_model(name) for name in [*models, _ALWAYS_SCORED]}
    contenders = []
    for name, model in found.items():
        if isinstance(model, Artifact | Path):
            contenders.append(trained_contender(name, model))
        elif model in LABELLERS:
            contenders.append(_labeller(model, encoder, heads if model == "salience" else None))
        else:
            contenders.append(Contender(_name_with(model, _pipeline_setting()), _text_analysis(), model))
    return contenders


def encoder_label(spec: LabellerSpec) -> str:
    """The encoder's short name, with enough of its revision to tell it from another of that name."""
    return f"{Path(spec.encoder).name}@{spec.revision[-6:]}"


def trained_contender(name: str, model: Artifact | Path) -> Contender:
    """A model of the store, current or not, or one in a folder, to be scored under this name."""
    from kpipe.encoding.hardware import Hardware

    folder, stored = (model.folder, [model]) if isinstance(model, Artifact) else (model, [])
    if is_fitted_labeller(folder):
        spec = LabellerSpec.of_fitted(folder, name)
        return Contender(name, _text_analysis() | keyed_fields(spec), spec, stored)
    identity = _text_analysis() | {"precision": Hardware.detect().precision}
    return Contender(name, identity if stored else identity | {"sha256": hash_folder(folder)}, folder, stored)


def _labeller(method: str, encoder: str | None, heads: str | None) -> Contender:
    spec = LabellerSpec.resolve(method, encoder, heads)
    changes = []
    if encoder and encoder != DEFAULT_ENCODERS.get(method):
        changes.append(encoder_label(spec))
    if heads and spec.heads != LabellerSpec.resolve(method, encoder).heads:
        changes.append(f"heads {spec.heads}")
    if settings.precision() and spec.precision != "float32":  # which is the model with no rounding
        changes.append(spec.precision)
    name = _name_with(method, changes + _pipeline_setting())
    return Contender(name, _text_analysis() | keyed_fields(spec), spec)


def _text_analysis() -> dict[str, Any]:
    """What the words, candidates and scores of every kind of model depend on."""
    return {
        "analysis": analysis_fingerprint(ENGLISH),
        "labels_version": LABELS_VERSION,
        "pipeline_revision": find_pipeline().pipeline_revision,
    }


def _pipeline_setting() -> list[str]:
    pipeline = settings.spacy_pipeline()
    return [f"spaCy {Path(pipeline).name}"] if pipeline else []


def _name_with(name: str, changes: list[str]) -> str:
    return f"{name} ({', '.join(changes)})" if changes else name
