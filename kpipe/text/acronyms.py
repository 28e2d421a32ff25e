"""Acronyms that a text defines, as in "the Centers for Disease Control (CDC)".

The matching is that of Schwartz and Hearst, "A Simple Algorithm for Identifying Abbreviation
Definitions in Biomedical Text" (2003), with words' initials tried first.
"""

from collections.abc import Sequence

MAX_LONG_FORM_WORDS = 12
_MAX_CHARACTERS = 10


def is_acronym(form: str) -> bool:
    """Whether a word is short and has two capitals or more, as "CDC", "CNNs" and "IoT" do."""
    return not form[1:].islower() and len(form) <= _MAX_CHARACTERS and sum(map(str.isupper, form)) > 1


def long_form_length(acronym: str, before: Sequence[str], is_content: Sequence[bool]) -> int:
    """How many of the last words `before` an acronym it abbreviates; 0 if none. All are in lower case."""
    letters = "".join(filter(str.isalnum, acronym))
    near = range(len(before))[-min(len(letters) + 4, 2 * len(letters)) :]
    starts = [i for i in reversed(near) if is_content[i] and before[i].startswith(letters[:1])]
    if not (starts and is_content[-1]):
        return 0
    for start in starts:
        if _is_subsequence(letters, "".join(part[0] for part in " ".join(before[start:]).split())):
            return len(before) - start
    for start in starts:
        if all(is_content[start:]) and _is_subsequence(letters, "".join(before[start:])):
            return len(before) - start
    return 0


def _is_subsequence(letters: str, text: str) -> bool:
    remaining = iter(text)
    return all(letter in remaining for letter in letters)
