"""Three families of grammars, to which a language adds its own function words.

`kpipe.languages.grammar` explains the symbols.
"""

from collections.abc import Mapping
from typing import NamedTuple

import regex

from kpipe.languages.grammar import PENN_CLASSES, Grammar
from kpipe.languages.shared.words import replacements


class FunctionWords(NamedTuple):
    """The words that a grammar knows by their spelling. Each is a list of patterns, with spaces between.

    Attributes:
        of: Those that join two nouns in a term, as "de" does in "liberté de la presse".
        articles: The definite ones.
        links: Other prepositions that occur within names.
        ands: The words for "and".
        dates: Months, days, and other words that only tell a time.
        labelled: Nouns that a number or letter turns into a term, as in "type 2".
        never: Words that the tagger may take for part of a term, and that never are, such as "Mrs".
        prefixes: Words that no part of a term may lose, such as the Chinese "not" of "unfair competition".
    """

    of: str
    articles: str = ""
    links: str = ""
    ands: str = ""
    dates: str = ""
    labelled: str = ""
    never: str = ""
    prefixes: str = ""


_MARKS = {"&": "& &amp;", "q": "[\"“”„‘’'«»‹›「」『』《》〈〉]", "(": r"[()\[\]（）【】]", ",": "[,，、]"}
# These symbols are for the rewrites alone.
_LABELS = {
    "K": "[B-DF-HJKM-NP-TV-XZ] (?=[IVX]{2})X{0,2}(IX|IV|V?I{0,3})",  # a letter, or a Roman numeral
    "k": "[AEILOUY]",  # either that, or a function word
    "n": r"\d{1,3} \d{1,3}[.,]\d{1,2}",  # a number that is no year
    "m": r"\d{1,3}[A-Z]",  # one with a letter: 3D
    "H": r"\p{Lu}?\p{Ll}+\p{Lu}\w* \p{Lu}+-?\d+",  # coined: NaCl
    "J": r"(\p{Lu}\.-?){1,2}",  # initials
}
_REWRITES = {
    r"H|(?<=P)W(?![#n])|J(?=J*P)": "P",
    r"(?<=[PL])J": "+",
    r"J": "x",
    r"(?<=[PL])n(?![W#nN.])|(?<=[PL])n(?=\.)|(?<=[PLN])K|(?<=L)k|(?<=P)k(?!P)": "+",
    r"[LKm]": "N",
    r"n": "#",
    r"k": "D",
}
_NAME = r"(?:T?P[P+]*+)"
_NAMES = (
    rf"(?<![PT&]){_NAME}(?:[oj&l]d?|d){_NAME}(?!&)",  # Banque de France
    rf"(?<![PT&]){_NAME}(?:[ojl&]d?{_NAME}){{2}}",
    rf"(?<![PT])(?=[PT+]{{2}}){_NAME}",
)
_WHOLE_NAME_AND_YEAR = rf"(?<![PT&]){_NAME}o?#(?![NAW#x])"


def head_first(words: FunctionWords) -> Grammar:
    """For a language whose adjectives and complements follow the noun, as in French or Spanish."""
    noun = r"(?:N\+?|(?<!P)P[P+]*+)"
    complement = r"(?:N\+?+|P[P+]*+)"
    return _grammar(
        words,
        noun_comes_first=True,
        # An adjective after an article or a preposition, with no noun to come, stands for one.
        rewrites={r"(?<=[dol])A(?!(?:j?A)*[NP])": "N"},
        # A participle belongs to its noun unless it opens a clause.
        chunk=r"(?:A(?=N)|T(?=P))?[NP](?:[PA+]|(?<!P)N|&(?=[NP])|V(?=[,.(|vA])){0,9}",
        run=r"(?:A(?=[NP])|T(?=P))?[NP](?:[NPA+VG]|R(?=[AV])|&(?=[NP])){0,9}",
        part_starts="NP",
        part_ends="NPAVG+",
        compounds=[
            rf"{noun}A{{0,2}}[ol]d?A?{complement}",  # liberté de la presse
            rf"{noun}A?[ol]d?A?{complement}[AVN]",  # système de gestion intégré
            rf"{noun}A?[ol]d?{complement}A?od?{complement}A?",  # système de gestion de contenu
            r"[NP]AjA(?!A)",  # Conseil économique et social
        ],
    )


def head_last(words: FunctionWords) -> Grammar:
    """For a language whose adjectives come first and whose compounds are one word, as in German or Dutch."""
    return _grammar(
        words,
        rewrites={r"(?<=[dDoliA])[VG](?=[NA])": "A"},
        chunk=r"A{0,3}(?:N(?:N(?!P))?\+?|T?P(?:[P+]|&(?=P)){0,7}(?:N(?![NP]))?)",
        run=r"A{0,3}T?[NP](?:[NP+]|&(?=[NP])){0,7}",
        part_starts="NPAT",
        part_ends="NP+",
        compounds=[
            r"A?(?:N|(?<!P)P+)od?A?(?:N\+?+|P[P+]*+)",  # Freiheit der Presse
            r"A?[NP]ld?A?[NP](?:j[NP])?(?![NP])",  # Institut für Physik und Chemie
        ],
    )


def unspaced(words: FunctionWords, *, classes: Mapping[str, str]) -> Grammar:
    """For Chinese or Japanese, where a term is a run of short words, and "of" follows its modifier.

    Args:
        words: The function words.
        classes: The tags whose class differs from English. A gerund is a verb that may act as a noun.
    """
    return _grammar(
        words,
        classes=classes,
        rewrites={r"(?<=#)N(?![NP])": "x", r"(?<=#)N": "C"},  # what a number counts starts no chunk
        chunk=r"(?:[NPA+T]|G(?=[NP])(?<=[NPAT]G)){0,9}[NP]\+?",
        run=r"(?:[NPAGC]|[RT](?=[NPAG])|(?<=[NP])[+&]){0,11}[NPGA]\+?",
        part_starts="NPAGRCT",
        part_ends="NPGA+",
        compounds=[r"(?<![NP])[NP]{1,3}o[NP]{1,3}+(?![NP])", r"#C[NP]{1,3}+(?![NP])"],  # 2型糖尿病
    )


def _grammar(
    words: FunctionWords,
    *,
    classes: Mapping[str, str] | None = None,
    rewrites: Mapping[str, str],
    chunk: str,
    run: str,
    part_starts: str,
    part_ends: str,
    compounds: list[str],
    noun_comes_first: bool = False,
) -> Grammar:
    labelled = " ".join(f"{noun} {noun.capitalize()}" for noun in words.labelled.split())
    own = {"o": words.of, "d": words.articles, "l": words.links, "j": words.ands, "W": words.dates}
    spellings = own | {"x": words.never, "T": words.prefixes, "L": labelled} | _MARKS | _LABELS
    return Grammar(
        tag_classes=PENN_CLASSES | dict(classes or {}),
        spellings=[
            (symbol, regex.compile("|".join(patterns.split())))
            for symbol, patterns in spellings.items()
            if patterns
        ],
        rewrites=replacements(_REWRITES | dict(rewrites)),
        chunk=regex.compile(chunk),
        run=regex.compile(run),
        part_starts=part_starts,
        part_ends=part_ends,
        name=list(map(regex.compile, _NAMES)),
        quoted=regex.compile(r"(?<=q)[PT][PT+NAojl&dD]{0,6}[PNA+](?=q)"),
        compound=list(map(regex.compile, [*compounds, _WHOLE_NAME_AND_YEAR])),
        noun_comes_first=noun_comes_first,
    )
