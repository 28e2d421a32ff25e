"""The grammar of a term: patterns over a string that has one symbol for each word.

"the Bank of Japan raised rates" reads `dPoPvN`, in which the pattern `P+oP+` finds the name.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import regex

# What a part-of-speech tag says of a word. A tagger learns these classes, in this order.
WORD_CLASSES = {
    "N": "common noun",
    "P": "proper noun",
    "A": "adjective",
    "C": "comparative or superlative",
    "G": "gerund",
    "V": "past participle",
    "R": "adverb",
    "v": "other verb",
    "D": "determiner or pronoun",
    "i": "preposition or conjunction",
    "x": "anything else",
}
# What patterns may match and the scorer sees, in the order of its inputs.
SYMBOLS = WORD_CLASSES | {
    "T": "function word with a capital, as in a title",
    "W": "month or day",
    "+": "number or letter that belongs to the word before it",
    "#": "other number",
    "'": "possessive ending",
    "o": "of",
    "j": "and",
    "&": "ampersand",
    "l": "other word that may link the parts of a name",
    "d": "definite article",
    "q": "quotation mark",
    "(": "bracket",
    ",": "comma",
    ".": "other mark",
    "|": "no word: the edge of a text or paragraph",
}

_PENN_TAGS = {
    "N": "NN NNS FW",
    "P": "NNP NNPS",
    "A": "JJ",
    "C": "JJR JJS",
    "G": "VBG",
    "V": "VBN",
    "R": "RB RBR RBS",
    "v": "VB VBD VBP VBZ MD",
    "D": "DT PRP PRP$",
    "i": "IN TO CC",
}
PENN_CLASSES = {tag: symbol for symbol, tags in _PENN_TAGS.items() for tag in tags.split()}


@dataclass(frozen=True, kw_only=True)
class Grammar:
    """Which runs of words could be terms.

    Attributes:
        tag_classes: The class of each Penn Treebank tag that is not "anything else".
        spellings: For a symbol, the words that get it whatever their tag. The first match wins. A symbol
            outside `SYMBOLS` is the language's own, and `rewrites` must replace it.
        rewrites: In order, a pattern that matches one symbol by its neighbours, and its new symbol.
        chunk: A whole noun phrase.
        run: The longest stretch whose parts are candidates too.
        part_starts: The symbols that such a part may start with.
        part_ends: The symbols that it may end with.
        name: A name that holds function words. It is matched from every word.
        quoted: A title within quotation marks.
        compound: Any other term that joins or extends chunks. It is matched from every word.
        noun_comes_first: Whether a noun's adjectives follow it, as in French.
    """

    tag_classes: Mapping[str, str] = field(default_factory=PENN_CLASSES.copy)
    spellings: Sequence[tuple[str, regex.Pattern[str]]]
    rewrites: Sequence[tuple[regex.Pattern[str], str]]
    chunk: regex.Pattern[str]
    run: regex.Pattern[str]
    part_starts: str
    part_ends: str
    name: Sequence[regex.Pattern[str]]
    quoted: regex.Pattern[str]
    compound: Sequence[regex.Pattern[str]]
    noun_comes_first: bool = False
