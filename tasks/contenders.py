"""The models that `evaluate` scores: the name of each one's scores, and all that its phrases depend on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kpipe import settings
from kpipe.extraction.fingerprint import analysis_fingerprint
from kpipe.extraction.model_folders import is_fitted_labeller
from kpipe.extraction.registry import LABELLERS, load_model
from kpipe.labelling.spec import DEFAULT_ENCODERS, LabellerSpec
from kpipe.languages import AUTO, ENGLISH, LANGUAGES, find_language
from kpipe.languages.pipelines import fixed_language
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
        load: Gives the model itself.
        stored: Its artefact, if it is a model of the store.
    """

    name: str
    identity: dict[str, Any]
    load: Callable[[], "Extractor"] = field(compare=False, repr=False)
    stored: list[Artifact] = field(compare=False, repr=False, default_factory=list)


@step
def find_contenders(
    models: list[str], encoder: str | None, heads: str | None, language: str = AUTO
) -> list[Contender]:
    """Look up the models, and add the baseline that they all stand beside.

    A built-in model that a setting changes is named with that setting, as in `salience (heads 3.9,4.0)`,
    so that its scores do not take the place of the plain model's.

    Args:
        models: Built-in models, trained models' names, or folders.
        encoder: For the labellers among them, an encoder in place of their own.
        heads: For `salience`, attention heads in place of the encoder's.
        language: As for `kpipe.load`.

    Raises:
        InputError: If a model, the encoder or the heads are unknown.
    """
    found = {name: find_model(name) for name in [*models, _ALWAYS_SCORED]}
    contenders = []
    for name, model in found.items():
        if isinstance(model, Artifact | Path):
            contenders.append(trained_contender(name, model, language))
        elif model in LABELLERS:
            contenders.append(_labeller(model, encoder, heads if model == "salience" else None, language))
        else:
            load = partial(load_model, model, language=language)
            contenders.append(
                Contender(_name_with(model, _pipeline_setting()), _text_analysis(language), load)
            )
    return contenders


def encoder_label(spec: LabellerSpec) -> str:
    """The encoder's short name, with enough of its revision to tell it from another of that name."""
    return f"{Path(spec.encoder).name}@{spec.revision[-6:]}"


def trained_contender(name: str, model: Artifact | Path, language: str = AUTO) -> Contender:
    """A model of the store, current or not, or one in a folder, to be scored under this name."""
    from kpipe.encoding.hardware import Hardware

    folder, stored = (model.folder, [model]) if isinstance(model, Artifact) else (model, [])
    identity, load = _text_analysis(language), partial(load_model, folder, language=language)
    if is_fitted_labeller(folder):
        return Contender(name, identity | keyed_fields(LabellerSpec.of_fitted(folder, name)), load, stored)
    identity |= {"precision": Hardware.detect().precision}
    return Contender(name, identity if stored else identity | {"sha256": hash_folder(folder)}, load, stored)


def _labeller(method: str, encoder: str | None, heads: str | None, language: str) -> Contender:
    spec = LabellerSpec.resolve(method, encoder, heads, language=fixed_language(language) or ENGLISH)
    changes = []
    if encoder and encoder != DEFAULT_ENCODERS.get(method):
        changes.append(encoder_label(spec))
    if heads and spec.heads != LabellerSpec.resolve(method, encoder).heads:
        changes.append(f"heads {spec.heads}")
    if settings.precision() and spec.precision != "float32":  # which is the model with no rounding
        changes.append(spec.precision)
    name = _name_with(method, changes + _pipeline_setting())
    return Contender(
        name,
        _text_analysis(language) | keyed_fields(spec),
        partial(load_model, method, encoder, heads, language),
    )


def _text_analysis(language: str) -> dict[str, Any]:
    """What the words, candidates and scores of every kind of model depend on."""
    return {
        "language_option": language,
        "analyses": [analysis_fingerprint(find_language(code)) for code in LANGUAGES],
        "labels_version": LABELS_VERSION,
        "pipeline_revision": find_pipeline().pipeline_revision,
    }


def _pipeline_setting() -> list[str]:
    pipeline = settings.spacy_pipeline()
    return [f"spaCy {Path(pipeline).name}"] if pipeline else []


def _name_with(name: str, changes: list[str]) -> str:
    return f"{name} ({', '.join(changes)})" if changes else name
