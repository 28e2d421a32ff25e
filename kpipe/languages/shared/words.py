"""Building blocks for a language's words: where they begin and end, and tables of patterns."""

import unicodedata
from collections.abc import Mapping

import regex

from kpipe.languages.language import UNSPACED_LETTER

RUN_OF_LETTERS = regex.compile(r"\w+")
ONE_CHARACTER = regex.compile(r"\S")
_MAX_RUN = 2000  # characters that a segmenter is given at once
_LETTER = rf"[[\p{{L}}\p{{N}}]--{UNSPACED_LETTER}]"
_LETTERS = rf"{_LETTER} [{_LETTER}\p{{M}}\xad]*+"
_JOINER = r"""
    [-‐‑_'’] | &amp; | &(?!\#?\w{2,8};)
  | (?<=\d) [.,:–] (?=\d)
  | (?<=\p{L}) [–/] (?=\p{L})
  | (?<=\p{L}) [-‐\xad] [ ]* \r?\n [ ]* (?=\p{Ll})       # broken at the end of a line
  | (?<=\p{L}{2}) \. (?= (?:js|io|com|org|net|NET) \b )
"""
_NEVER = "(?!)"


def word_pattern(*, abbreviations: str = "", elided: str = "", whole: str = _NEVER) -> regex.Pattern[str]:
    """A `Language.word`. Hyphenated words stay whole, and a run of Chinese or Japanese is one match.

    Args:
        abbreviations: Those that keep their full stop, without it and with spaces between.
        elided: Those that end at an apostrophe, as the French "l" does, in any letter case.
        whole: A pattern for any other words that must not be split.
    """
    return regex.compile(
        rf"""(
            {whole}
          | [A-Za-zÀ-ÖØ-öø-ÿ]++ (?=[ ,;)])                   # the common case, early for speed
          | &(?:nbsp|\#160|\#[xX][aA]0); (*SKIP)(*FAIL)      # white space, as HTML writes it
          | &\#?\w{{2,8}};
          | {UNSPACED_LETTER}{{1,{_MAX_RUN}}}+
          | (?:https?://|www\.) [!#-;=?-~]* [A-Za-z\d/]
          | [A-Za-z\d_.+-]{{1,64}}+ @ [A-Za-z\d-]++ (?:\.[A-Za-z\d-]++)+
          | (?i:{"|".join(elided.split()) or _NEVER}) ['’] (?=\s?[\w«"“])
          | (?:\p{{Cased}}\.-?){{2,}}+                       # S.A., J.-P.
          | (?:{"|".join(abbreviations.split()) or _NEVER}) \. (?=\s\w|[,;)])
          | \p{{Lu}} \. (?=\s\p{{Lu}}(?:\.|\p{{Ll}}{{3}}))   # an initial
          | {_LETTERS} (?: (?:{_JOINER}) {_LETTERS} )*+
            (?: (?<=\p{{L}}) (?:\+\+?|\#) (?!{_LETTER}) )?   # C++, Na+
          | \S\p{{M}}*+
        )""",
        regex.VERBOSE | regex.V1,
    )


def endings(rules: Mapping[str, str]) -> list[tuple[regex.Pattern[str], str]]:
    """`Language.inflections`, from patterns for the ends of words and their replacements."""
    return replacements({f"(?:{ending})$": plain for ending, plain in rules.items()})


def replacements(rules: Mapping[str, str]) -> list[tuple[regex.Pattern[str], str]]:
    """`Language.spellings` or `Grammar.rewrites`, from patterns and their replacements."""
    return [(regex.compile(pattern), replacement) for pattern, replacement in rules.items()]


def plain_spelling(form: str) -> str:
    """A `Language.standardise`: pipelines know "é" as one character, and only straight apostrophes."""
    return unicodedata.normalize("NFC", form).replace("’", "'")
