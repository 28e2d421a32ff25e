"""The grammar of English terms. `kpipe.languages.grammar` explains its symbols."""

import regex

from kpipe.languages.en.words import LABELLED_NOUNS
from kpipe.languages.grammar import Grammar
from kpipe.languages.shared.words import replacements

_SPELLINGS = {
    "o": "of|OF",
    "j": "and|AND",
    "&": "&|&amp;",
    "d": "the|THE",
    "'": "['’][sS]",
    "l": "for|in|on|upon|to|at|with|from|v\\.?|vs\\.?"
    "|d[aeiou]|de[lnrs]|d[ao]s|della|l[ae]|v[ao]n|bin|ibn|al|el",
    "q": '["“”‘«»]',
    "(": r"[()\[\]]",
    ",": ",",
    "W": "Jan(uary)?|Feb(ruary)?|Mar(ch)?|Apr(il)?|May|June?|July?|Aug(ust)?|Sep(t|tember)?|Oct(ober)?"
    "|(Nov|Dec)(ember)?|(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|AD|BCE?",
    # These symbols are for the rewrites alone.
    "`": "['’]",
    "L": "|".join(LABELLED_NOUNS),
    "B": "|".join(map(str.capitalize, LABELLED_NOUNS)),
    "K": "[B-HJ-Z]|(?=[IVX]{2})X{0,2}(IX|IV|V?I{0,3})",  # a letter, or a Roman numeral
    "k": "A|I",  # either that, or a function word
    "n": r"\d{1,3}|\d{1,3}\.\d{1,2}",  # a number that is no year
    "m": r"\d{1,3}(\.\d{1,2})?[A-Za-rt-z]",  # one with a letter: 3D, 802.11b
    "c": "%|percent|[mb]illion|times|years|days",  # what a number counts
    "M": "least|most|near|next|last",  # function words that begin terms, as in "least squares"
    "H": r"\p{Lu}?\p{Ll}+\p{Lu}\w*|\p{Lu}+-?\d+|\w*\p{L}\.\w+|\p{Ll}{1,2}['’-]\p{Lu}\w+",  # coined: NaCl
}
_REWRITES = {
    r"(?<=B)k": "+",
    r"(?<=[.|])B(?!P)": "L",
    r"[BH]|W(?=P)": "P",
    r"(?<![.|,PNL])k(?=P{2})": "T",
    r"(?<=[PL])n(?![cW])|(?<=[PL])m(?![NLG])|(?<=[PLN])K|(?<=L)k|(?<=[PN])k(?![vVRx])": "+",
    r"(?<=[NP])`(?=[NPA])": "'",
    r"(?<=[dA])M(?=[NL])|(?<=[^NP])M(?=[NL]{2})": "C",
    r"[LKm]|(?<=d)v|(?<=[dDiloA]A)v(?=[NL])": "N",  # a verb cannot stand there: its tag is wrong
    r"`": "q",
    r"n": "#",
    r"(?<=[dA+])R(?=N)": "A",  # nor can an adverb stand there
    r"k": "D",
    r"[cM]": "x",
}
# A participle is a modifier, not a verb, where a noun phrase must be under way.
_MODIFIER = r"(?:[NPAC]|(?<=[dD'A])G(?=[NPA])|(?<=[dD'.|iloj,NPA])V(?=[NPA])|(?<=[NP])[+&]|T(?=T*P))"
_NAME = r"(?:T*P[PT+]*+)"
_HEAD = r"(?:[NPA]{0,2}[NP]\+?+(?![NPA]*[NP]|['&]))"  # all of a short noun phrase

GRAMMAR = Grammar(
    spellings=[(symbol, regex.compile(words)) for symbol, words in _SPELLINGS.items()],
    rewrites=replacements(_REWRITES),
    chunk=regex.compile(rf"{_MODIFIER}{{0,11}}(?:N|P(?:T{{1,3}}+(?![NA]))?)\+?"),
    run=regex.compile(r"(?:[NPACGV]|R(?=[AV][NP])|(?<=[NP])[+&]|T(?=T*P)){0,11}[NPG]\+?"),
    part_starts="NPACGVRT",
    part_ends="NPG+",
    name=[
        regex.compile(pattern)
        for pattern in (
            rf"(?<![PT&]){_NAME}(?:[oj&]d?|'){_NAME}(?!&)",  # Bank of England
            rf"(?<![PT&])T?P{{1,2}}(?:l[dl]?|[dD]){_NAME}(?!&)",  # Alice in Wonderland
            rf"(?<![PT&]){_NAME}(?:(?:[ojl&]d?|'){_NAME}){{2}}",  # Centers for Disease Control and Prevention
            rf"(?<![PT&]){_NAME}(?:(?:[ojl&]d?|'){_NAME}){{3}}",
            rf"(?<![PT])(?=[PT+]{{2}}){_NAME}",  # The Empire Strikes Back
        )
    ],
    quoted=regex.compile(r"(?<=q)[PT][PT+ojl&dD']{0,8}[PT+](?=[,.]?q)"),
    compound=[
        regex.compile(pattern)
        for pattern in (
            rf"(?:[NPA]?[NG]|(?<!P)P{{1,2}})od?{_HEAD}",  # freedom of speech
            rf"(?<![NP])[NP]{{1,3}}'{_HEAD}",  # Parkinson's disease
            r"(?<![NP])[NP]{1,3}'[NP](?=[NP])",
            rf"(?<![PT&]){_NAME}o?#(?![NAW#x])",  # War of 1812
            rf"(?<=[dD])(?:W?#){_HEAD}",  # 1906 earthquake
        )
    ],
)
