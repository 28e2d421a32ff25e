"""What the variants of a term share, and the acronyms that some texts define."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from kpipe.extraction.phrases import phrase_keys
from kpipe.languages import Language
from kpipe.text.inflections import REMEMBERED_FORMS
from kpipe.text.words import Words

_INITIALS = regex.compile(r"\b(?:\p{L}\.){2,}")
_SPACE_IN_COMPOUND = regex.compile(r"(?<!\d) | (?!\d)")  # "type 1 2" is not "type 12"


class Definition(NamedTuple):
    """That a text has "long form (LF)". `text_id` is the text's place among those that were searched."""

    text_id: int
    acronym_key: str
    long_form: str
    long_form_key: str


@cache
def term_key(language: Language) -> Callable[[str], str]:
    """The function from a phrase's stem to what it shares with its other spellings.

    In English "colour map", "color map" and "colormap" all give "colormap".
    """

    @lru_cache(REMEMBERED_FORMS)
    def key(stem: str) -> str:
        spelt = _INITIALS.sub(lambda found: found[0].replace(".", ""), stem) if "." in stem else stem
        spelt = unicodedata.normalize("NFD", spelt)
        for pattern, replacement in language.spellings:
            spelt = pattern.sub(replacement, spelt)
        return _SPACE_IN_COMPOUND.sub("", spelt)

    return key


def find_definitions(texts: Sequence[str], language: Language) -> Iterator[Definition]:
    """Each place where one of the texts defines an acronym."""
    words, key = Words.split(texts, language), term_key(language)
    firsts, brackets = words.long_forms
    text_ids = words.text_ids[firsts].tolist()
    places = zip(text_ids, words.starts[firsts], words.ends[brackets - 1], strict=True)
    long_forms = [texts[text_id][start:end] for text_id, start, end in places]
    acronyms = [words.keys[form] for form in words.form_ids[brackets + 1]]
    stems = phrase_keys(long_forms, language)
    for text_id, acronym, long_form, stem in zip(text_ids, acronyms, long_forms, stems, strict=True):
        yield Definition(text_id, key(acronym), long_form, key(stem))
