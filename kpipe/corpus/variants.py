"""What the variants of a term share, and the acronyms that some texts define."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import regex

from kpipe.extraction.phrases import phrase_keys
from kpipe.languages import Language
from kpipe.text.words import Words

_INITIALS = regex.compile(r"\b(?:\p{L}\.){2,}")
_SPACE_IN_COMPOUND = regex.compile(r"(?<!\d) | (?!\d)")  # "type 1 2" is not "type 12"


class Definition(NamedTuple):
    """That a text has "long form (LF)". `text_id` is the text's place among those that were searched."""

    text_id: int
    acronym_key: str
    long_form: str
    long_form_key: str


def term_keys(stems: Sequence[str], language: Language) -> list[str]:
    """What each phrase shares with its other spellings.

    >>> from kpipe.languages import ENGLISH
    >>> term_keys(["colour map", "color map", "colormap"], ENGLISH)
    ['colormap', 'colormap', 'colormap']

    Args:
        stems: The phrases' stems, which hold no line break.
        language: Has the rules of spelling.
    """
    # One pass of each rule over all the stems is ten times as fast as one for each stem.
    lines = "".join(f"{stem}\n" for stem in stems)
    lines = _INITIALS.sub(lambda found: found[0].replace(".", ""), lines)
    lines = unicodedata.normalize("NFD", lines)
    for pattern, replacement in language.spellings:
        lines = pattern.sub(replacement, lines)
    return _SPACE_IN_COMPOUND.sub("", lines).split("\n")[:-1]


def find_definitions(texts: Sequence[str], language: Language) -> list[Definition]:
    """Each place where one of the texts defines an acronym."""
    words = Words.split(texts, language)
    firsts, brackets = words.long_forms
    text_ids = words.text_ids[firsts].tolist()
    places = zip(text_ids, words.starts[firsts], words.ends[brackets - 1], strict=True)
    long_forms = [texts[text_id][start:end] for text_id, start, end in places]
    acronym_keys = term_keys([words.keys[form] for form in words.form_ids[brackets + 1]], language)
    long_form_keys = term_keys(phrase_keys(long_forms, language), language)
    return list(map(Definition, text_ids, acronym_keys, long_forms, long_form_keys))
