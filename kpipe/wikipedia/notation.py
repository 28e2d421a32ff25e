"""Superscripts, subscripts and the simplest formulas, as plain text that still means the same."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress

_FRACTION = re.compile(r"<sup>(\d{1,9})</sup>(?:[/⁄]|&frasl;)<sub>(\d{1,9})</sub>")
_NUMBER_BASE = re.compile(r"<sub>(?<=\d<sub>)(?=\d)")
_SUPERSCRIPT = re.compile(r"<sup>([^<\n]{0,60}+)(</sup>)?")
_NUMBER_AT_END = re.compile(r"[\d)](?:</sub>)?$")
_LETTER_AT_END = re.compile(r"(?<![^\W\d])[a-zA-Zα-ω](?:</sub>)?$")
_ONE_TERM = re.compile(r"[-−–+]?[\w.]*[-−–+]?")
_POWER_OF_A_UNIT = re.compile(r"[ms][-−–]?\d")
_NOTE_MARK = re.compile(r"\[.*\]")
_SIGNS = ("+", "-", "−", "–")


def flatten_scripts(text: str, raised_endings: Collection[str]) -> str:
    """Mark the raised and lowered text that would be misread if it only lost its tags.

    Args:
        text: Wikitext without links or emphasis.
        raised_endings: What is raised and is no exponent, such as the `th` of an ordinal.

    Example:
        >>> flatten_scripts("2<sup>n+1</sup> km<sup>2</sup> on the 4<sup>th</sup>", ["th"])
        '2^(n+1) km2 on the 4th'
    """
    if "<su" not in text:
        return text

    def fraction(found: re.Match[str]) -> str:
        follows_digit = found.string[found.start() - 1 : found.start()].isdigit()
        return f"{' ' if follows_digit else ''}{found[1]}⁄{found[2]}"

    def superscript(found: re.Match[str]) -> str:
        raised, is_closed = found[1].replace("&minus;", "−"), found[2]
        if _NOTE_MARK.fullmatch(raised):
            return ""
        before = found.string[max(0, found.start() - 8) : found.start()]
        is_word = raised in raised_endings or (len(raised) > 2 and raised.isalpha())
        is_isotope = before[-1:].isalpha() and found.string[found.end() : found.end() + 1].isupper()
        if is_word or is_isotope or not _is_exponent(before, raised):
            return raised
        return f"^({raised})" if is_closed and not _ONE_TERM.fullmatch(raised) else f"^{raised}"

    return _SUPERSCRIPT.sub(superscript, _NUMBER_BASE.sub("_", _FRACTION.sub(fraction, text)))


def _is_exponent(before: str, raised: str) -> bool:
    """Squared units, isotopes and most ions are commonly written flat: m2, 14C, Ca2+."""
    if not any(map(str.isalnum, raised)):
        return False
    if _NUMBER_AT_END.search(before):
        return True
    is_charge = raised.endswith(_SIGNS)
    is_unit = _POWER_OF_A_UNIT.fullmatch(before[-1:] + raised)
    return bool(_LETTER_AT_END.search(before)) and not (is_charge or is_unit)


def plain_formula(latex: str) -> str | None:
    r"""The text of a formula that is one letter or one number, or else None.

    >>> plain_formula(r"\alpha\,"), plain_formula("x^2")
    ('α', None)
    """
    formula = re.sub(r"\\[,!;]", "", latex).strip()
    if re.fullmatch(r"[A-Za-z]|\d+(?:\.\d+)?", formula):
        return formula
    if re.fullmatch(r"\\[A-Za-z]{2,7}", formula):
        case = "CAPITAL" if formula[1].isupper() else "SMALL"
        with suppress(KeyError):
            return unicodedata.lookup(f"GREEK {case} LETTER {formula[1:].upper().replace('MBDA', 'MDA')}")
    return None
