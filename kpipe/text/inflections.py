"""The key that a word shares with its other spellings: in another case or number, or with hyphens."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import regex

from kpipe.languages import Language
from kpipe.languages.language import UNSPACED_LETTER

_Rule = tuple[regex.Pattern[str], str]  # an ending, and its replacement

REMEMBERED_FORMS = 2**17  # by each table of what depends on spelling alone
_LINE_BREAK = re.compile(r"(?:[-‐] *)?\r?\n *")
_JOINERS = re.compile(r"[-‐‑–]+")
_UNSPACED = regex.compile(UNSPACED_LETTER)
_BACKREFERENCE = re.compile(r"\\\d")
_LONGEST_ACRONYM = 4  # in capitals, a longer word is taken for shouting, and a shorter one has no plural


def unbroken(form: str) -> str:
    """A word without the line break, soft hyphens or HTML that it was printed with."""
    return form if form.isalnum() else _LINE_BREAK.sub("", form).replace("\xad", "").replace("&amp;", "&")


@cache
def word_key(language: Language) -> Callable[[str], str]:
    """The function from a word to its key, such as "Multi-agents" to "multi agent". A hyphen has none."""
    rules_to_try = _rule_finder(language.inflections)

    def uninflected(word: str) -> str:
        if word.isupper() and len(word) <= _LONGEST_ACRONYM:
            return word.lower()
        if word[:-1].isupper() and len(word) > 2 and word.endswith("s"):
            return word[:-1].lower()
        word = word.lower()
        for ending, replacement in rules_to_try(word):
            if found := ending.search(word):
                return word[: found.start()] + found.expand(replacement)
        return word

    @lru_cache(REMEMBERED_FORMS)
    def key(form: str) -> str:
        if form.isascii() and form.isalnum():
            return uninflected(form)
        plain = unicodedata.normalize("NFKC", unbroken(language.standard(form))).replace("’", "'")
        if language.segment:  # by its characters, since a phrase may be cut otherwise in another context
            plain = _UNSPACED.sub(r" \g<0> ", plain)
        return " ".join(map(uninflected, _JOINERS.sub(" ", plain).split()))

    return key


def _rule_finder(rules: Sequence[_Rule]) -> Callable[[str], Sequence[_Rule]]:
    """The function from a word to the rules from the first that may fit it; for most words, to none.

    One match backwards from the word's end tells. It would meet a backreference before its group, so any
    letter stands in for that.
    """
    from_each = {f"rule{number}": rules[number:] for number in range(len(rules))}
    endings = [f"(?P<{name}>{rest[0][0].pattern})" for name, rest in from_each.items()]
    any_ending = regex.compile(_BACKREFERENCE.sub(".", "|".join(endings)), regex.REVERSE)

    def rules_to_try(word: str) -> Sequence[_Rule]:
        found = any_ending.match(word)
        return from_each[found.lastgroup] if found and found.lastgroup else ()

    return rules_to_try
