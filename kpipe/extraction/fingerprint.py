"""One hash that changes whenever the same text might give other words, sentences or phrases."""

from dataclasses import fields, is_dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import FunctionType
from zlib import crc32

import numpy as np
import regex

from kpipe.extraction.candidates import find_candidates
from kpipe.extraction.features import Features
from kpipe.extraction.nesting import settle_nested
from kpipe.extraction.phrases import Ranking
from kpipe.extraction.scorer import Evidence
from kpipe.extraction.selection import Selection
from kpipe.languages import Language
from kpipe.languages.grammar import WORD_CLASSES
from kpipe.system.hashing import hash_file, hash_json
from kpipe.text.sentences import sentence_openers
from kpipe.text.words import Words

_LIBRARIES = ("pystemmer", "regex", "sentencex", "spacy")
_N_TAGGINGS = 8


@cache
def analysis_fingerprint(language: Language) -> str:
    """A hash of the language's data and scorers, the libraries that shape its analysis, and its output.

    The last part catches changes to the code: the language's `hard_cases` are analysed anew each time.
    """
    libraries = {name: version(name) for name in (*_LIBRARIES, *language.requirements)}
    return hash_json([_as_json(language), libraries, _analysis_of_hard_cases(language)])[:20]


def _analysis_of_hard_cases(language: Language) -> list[object]:
    """Made-up word classes stand in for spaCy's: they load no model, and reach more of the grammar."""
    words = Words.split([language.hard_cases] * _N_TAGGINGS, language)
    draws = np.array([crc32(str(word).encode()) for word in range(len(words))])
    classes, evidence = draws % len(WORD_CLASSES), Evidence.of_weights(0.5 + draws % 7 / 3)
    classes[draws % 5 < 2] = 0  # nouns, as often as in prose
    features = Features(find_candidates(words, classes), evidence.weights)
    phrases = features.phrases
    # Made-up scores too, and rounded features: the last bits of real ones differ between CPUs.
    scores = settle_nested(features, (draws[phrases.first] % 101) / 101)
    is_label = Selection(top=None).mentions(Ranking(phrases, scores, threshold=0.5))
    feature_means = features.table().mean(0, np.float64).round(2)
    arrays = (np.sort(sentence_openers(words)), *phrases.spans, phrases.of_mention, is_label, feature_means)
    return [words.forms, phrases.stems, *(array.tolist() for array in arrays)]


def _as_json(value: object) -> object:
    if is_dataclass(value):
        # A field that is left empty says nothing, so a new one changes no key of the languages without it.
        return {field.name: _as_json(own) for field in fields(value) if (own := getattr(value, field.name))}
    if isinstance(value, FunctionType):
        return value.__name__
    if isinstance(value, regex.Pattern):
        return value.pattern
    if isinstance(value, Path):
        return hash_file(value)
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    return sorted(value) if isinstance(value, frozenset) else value
