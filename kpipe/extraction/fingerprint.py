"""One hash that changes whenever the same text might give other words, sentences or phrases."""

from dataclasses import fields, is_dataclass
from functools import cache
from importlib.metadata import version
from zlib import crc32

import numpy as np
import regex

from kpipe.extraction.candidates import noun_phrases
from kpipe.extraction.phrases import Phrases
from kpipe.languages import Language
from kpipe.system.hashing import hash_json
from kpipe.text.sentences import sentence_openers
from kpipe.text.words import Words

_LIBRARIES = ("pystemmer", "regex", "sentencex", "spacy")
_TAGS = ("NN", "NN", "NNS", "NNP", "JJ", "JJR", "VBG", "VBN", "CD", "DT", "IN")
_N_TAGGINGS = 8


@cache
def analysis_fingerprint(language: Language) -> str:
    """A hash of the language's data, the libraries that shape its analysis, and what that analysis gives.

    The last part catches changes to the code: the language's `probe_text` is analysed anew each time.
    """
    libraries = {name: version(name) for name in _LIBRARIES}
    return hash_json([_as_json(language), libraries, _analysis_of_probe(language)])[:20]


def _analysis_of_probe(language: Language) -> list[object]:
    """Made-up tags stand in for spaCy's: they load no model, and reach more of the grammar."""
    words = Words.split([language.probe_text] * _N_TAGGINGS, language)
    draws = np.array([crc32(str(word).encode()) for word in range(len(words))])
    phrases = Phrases(words, noun_phrases(words, np.array(_TAGS)[draws % len(_TAGS)]))
    scores = phrases.salience(1 + draws % 7)
    arrays = (np.sort(sentence_openers(words)), *phrases.spans, phrases.of_mention, scores.round(3))
    return [words.forms, phrases.stems, *(array.tolist() for array in arrays)]


def _as_json(value: object) -> object:
    if is_dataclass(value):
        return {field.name: _as_json(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, regex.Pattern):
        return value.pattern
    return sorted(value) if isinstance(value, frozenset) else value
