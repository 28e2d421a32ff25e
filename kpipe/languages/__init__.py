"""The languages that kpipe reads. Each is a module named by its ISO 639-1 code, with a value `LANGUAGE`.

A new module is found by its name, and imported when its language is first used.
"""

import copyreg
import pkgutil
from collections.abc import Callable
from functools import partial
from importlib import import_module

from kpipe.errors import unknown
from kpipe.languages.en import LANGUAGE as ENGLISH
from kpipe.languages.language import Language

__all__ = ["AUTO", "ENGLISH", "LANGUAGES", "Language", "chosen_language", "find_language"]

AUTO = "auto"  # in place of a code: identify each text's language
LANGUAGES = sorted(module.name for module in pkgutil.iter_modules(__path__) if len(module.name) == 2)


def find_language(code: str) -> Language:
    """The language with this ISO 639-1 code, such as `en`.

    Raises:
        InputError: If kpipe does not read it.
    """
    if code not in LANGUAGES:
        raise unknown("language", code, LANGUAGES)
    language: Language = import_module(f"{__name__}.{code}").LANGUAGE
    return language


def chosen_language(option: str) -> Language | None:
    """What a user's `language` option names, as `fr`, `FR` or `fr-CA`; None for `auto`.

    Raises:
        InputError: If kpipe does not read it.
    """
    code = str(option).lower().replace("_", "-").partition("-")[0]
    if code not in (AUTO, *LANGUAGES):
        raise unknown("language", option, [AUTO, *LANGUAGES])
    return None if code == AUTO else find_language(code)


def _pickled(language: Language) -> tuple[Callable[..., Language], tuple[str, ...]]:
    """One of `LANGUAGES` is pickled as its code, so that it stays the value that caches are keyed by."""
    if language.code in LANGUAGES and find_language(language.code) is language:
        return find_language, (language.code,)
    return partial(Language, **vars(language)), ()


copyreg.pickle(Language, _pickled)
