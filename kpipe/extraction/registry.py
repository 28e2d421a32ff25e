"""The built-in models, and loading a trained one from its folder."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from kpipe.errors import unknown
from kpipe.extraction.model_folders import read_config

if TYPE_CHECKING:
    from kpipe.extraction.extractor import Extractor
    from kpipe.labelling.spec import Method

LABELLERS = ("salience", "cosine")
BASELINES = {
    "noun-phrases": "kpipe.baselines.noun_phrases.NounPhrases",
    "rake": "kpipe.baselines.rake.Rake",
    "textrank": "kpipe.baselines.textrank.TextRank",
    "sgrank": "kpipe.baselines.sgrank.SGRank",
}
BUILT_IN = (*LABELLERS, *BASELINES)
_TRAINED = {"tagger": "kpipe.tagger.model.Tagger", "scienceie": "kpipe.scienceie.system.MentionExtractor"}


def load_model(model: str | Path, encoder: str | None = None, heads: str | None = None) -> "Extractor":
    """A built-in model by its name, or a trained one from its folder."""
    if isinstance(model, Path):
        if (kind := read_config(model)["kpipe_model"]) not in _TRAINED:
            raise unknown("kind of model", kind, _TRAINED, "A newer kpipe may know it.")
        trained: Extractor = _imported(_TRAINED[kind]).load(model)
        return trained
    if model in BASELINES:
        baseline: Extractor = _imported(BASELINES[model])()
        return baseline
    from kpipe.labelling.spec import LabellerSpec, load_labeller

    return load_labeller(LabellerSpec.resolve(cast("Method", model), encoder, heads))


def _imported(name: str) -> Any:
    module, _, attribute = name.rpartition(".")
    return getattr(import_module(module), attribute)
