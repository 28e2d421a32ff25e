"""Which language the spaCy pipeline in `KPIPE_SPACY` serves. Importing this loads no spaCy."""

import json
from pathlib import Path

from kpipe import settings
from kpipe.languages import ENGLISH, LANGUAGES, Language, chosen_language


def pipeline_for(language: Language, pipeline: str | None) -> str | None:
    """A user's `pipeline`, if it replaces this language's own.

    It replaces that of its own language. One for a language that kpipe lacks goes with the English rules.
    """
    if pipeline is None:
        return None
    code = _code_of(pipeline)
    return pipeline if language.code == (code if code in LANGUAGES else ENGLISH.code) else None


def fixed_language(option: str) -> Language | None:
    """The language in which to read all texts, by the `language` option; None to identify each one's.

    With a pipeline for a language that kpipe lacks, `auto` reads all texts with it, by the English rules.

    Raises:
        InputError: If the option names a language that kpipe does not read.
    """
    pipeline = settings.spacy_pipeline()
    return chosen_language(option) or (ENGLISH if pipeline and _code_of(pipeline) not in LANGUAGES else None)


def _code_of(pipeline: str) -> str:
    """A pipeline's folder says its language, and a package's name begins with it."""
    meta = Path(pipeline, "meta.json")
    return str(json.loads(meta.read_bytes()).get("lang")) if meta.is_file() else pipeline.partition("_")[0]
