"""The languages that kpipe reads: a file for each, and a line in `LANGUAGES`."""

import copyreg
from collections.abc import Callable
from functools import partial

from kpipe.errors import unknown
from kpipe.languages.english import ENGLISH
from kpipe.languages.language import Language

__all__ = ["ENGLISH", "LANGUAGES", "Language", "find_language"]

LANGUAGES = {language.code: language for language in (ENGLISH,)}


def find_language(code: str) -> Language:
    """The language with this ISO 639-1 code, such as `en`.

    Raises:
        InputError: If kpipe does not read it.
    """
    if code not in LANGUAGES:
        raise unknown("language", code, LANGUAGES)
    return LANGUAGES[code]


def _pickled(language: Language) -> tuple[Callable[..., Language], tuple[str, ...]]:
    """One of `LANGUAGES` is pickled as its code, so that it stays the value that caches are keyed by."""
    if LANGUAGES.get(language.code) is language:
        return find_language, (language.code,)
    return partial(Language, **vars(language)), ()


copyreg.pickle(Language, _pickled)
