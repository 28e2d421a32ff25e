"""Snowball stems, by which the field's measure compares a phrase with a gold one."""

import re

import Stemmer

from kpipe.languages import ENGLISH, Language

_JOINERS = re.compile(r"[-‐‑\s]+")


def stem_phrases(
    phrases: list[str], language: Language = ENGLISH, *, split_hyphens: bool = True
) -> list[str]:
    """Each phrase as the lower-case stems of its words, joined by spaces.

    Args:
        phrases: Any phrases.
        language: Has the stemmer, and says what a word is.
        split_hyphens: Whether a hyphen ends a word, in a language that does not say.
    """
    own_split = language.gold_word.findall if language.gold_word else None
    split = own_split or (_JOINERS.split if split_hyphens else str.split)
    if language.stemmer is None:
        return [" ".join(split(phrase.lower())) for phrase in phrases]
    stemmer = Stemmer.Stemmer(language.stemmer, 0)  # made anew, since threads cannot share one
    stem, stem_all = stemmer.stemWord, stemmer.stemWords
    return [
        (stem(lower) if lower.isalnum() else " ".join(stem_all(split(lower.strip())))) or lower
        for lower in map(str.lower, phrases)
    ]
