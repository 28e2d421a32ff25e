"""Every kind of model by its name. A new one is a line here, and is imported only when it is used."""

from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

from kpipe.errors import InputError, unknown
from kpipe.extraction.model_folders import read_config

if TYPE_CHECKING:
    from kpipe.extraction.extractor import Extractor
    from kpipe.languages import Language

LABELLERS = {
    "salience": "kpipe.labelling.salience:SalienceLabeller",
    "cosine": "kpipe.labelling.cosine:CosineLabeller",
}
BASELINES = {
    "noun-phrases": "kpipe.baselines.noun_phrases:NounPhrases",
    "rake": "kpipe.baselines.rake:Rake",
    "textrank": "kpipe.baselines.textrank:TextRank",
    "sgrank": "kpipe.baselines.sgrank:SGRank",
}
# By the `kpipe_model` of a folder's config.json. Each has a class method `load(folder)`.
TRAINED = {
    "tagger": "kpipe.tagger.model:Tagger",
    "labeller": "kpipe.fitting.labeller:FittedLabeller",
    "scienceie": "kpipe.scienceie.system:MentionExtractor",
}
BUILT_IN = (*LABELLERS, *BASELINES)
_LABELLER_LOADER = "kpipe.labelling.spec:load_by_name"


def load_model(
    model: str | Path, encoder: str | None = None, heads: str | None = None, language: str = "auto"
) -> "Extractor":
    """A built-in model by its name, or a trained one from its folder.

    Args:
        model: A key of `LABELLERS` or `BASELINES`, or a folder.
        encoder: For a labeller, an encoder in place of its default.
        heads: For `salience`, attention heads in place of the encoder's calibrated ones.
        language: The code of the texts' language, or `auto` to identify each one's.

    Raises:
        InputError: If the folder holds no model that this version knows, or the model lacks the language.
    """
    from kpipe.languages import ENGLISH, chosen_language
    from kpipe.languages.pipelines import fixed_language

    fixed = fixed_language(language)
    if not isinstance(model, Path):
        load = partial(_load_built_in, model, encoder, heads)
        return load(fixed) if fixed else load(ENGLISH).identifying_languages(load)
    kind = read_config(model)["kpipe_model"]
    if kind not in TRAINED:
        raise unknown("kind of model", kind, TRAINED, "A newer kpipe may know it.")
    trained = cast("Extractor", resolve_name(TRAINED[kind]).load(model))
    if chosen_language(language) not in (None, trained.language):
        raise InputError(
            f"The model was trained on the language {trained.language.code!r}, not {language!r}."
        )
    return trained if fixed is trained.language else trained.identifying_languages()


def _load_built_in(name: str, encoder: str | None, heads: str | None, language: "Language") -> "Extractor":
    if name in BASELINES:
        return cast("Extractor", resolve_name(BASELINES[name])(language))
    return cast("Extractor", resolve_name(_LABELLER_LOADER)(name, encoder, heads, language))
