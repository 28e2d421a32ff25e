"""Words as the symbols that a language's grammar is written in."""

from collections.abc import Callable
from functools import cache, lru_cache
from itertools import chain

import numpy as np
import regex
from numpy.typing import NDArray

from kpipe.languages import Language
from kpipe.languages.grammar import WORD_CLASSES
from kpipe.text.arrays import Bools, Ints
from kpipe.text.inflections import REMEMBERED_FORMS, unbroken
from kpipe.text.words import Words

_CLASS_NUMBERS = {symbol: number for number, symbol in enumerate(WORD_CLASSES)}
_CLASS_SYMBOLS = np.array(list(WORD_CLASSES), "S1")
# What a spelling says of a word that the grammar does not list.
_CONTENT, _HYPHENATED, _STOP_WORD = "\x01", "\x02", "\x03"


def word_classes(tags: NDArray[np.str_], language: Language) -> Ints:
    """For each part-of-speech tag, the place of its class in `WORD_CLASSES`."""
    distinct, inverse = np.unique(tags, return_inverse=True)
    classes = [_CLASS_NUMBERS[language.grammar.tag_classes.get(tag, "x")] for tag in distinct.tolist()]
    return np.array(classes, np.int8)[inverse]


class Symbols:
    """One symbol for each word of a batch, from its class, its spelling and its neighbours.

    Args:
        words: The words.
        classes: For each, the place of its class in `WORD_CLASSES`.

    Attributes:
        of_words: Each word's symbol, as a character code.
    """

    def __init__(self, words: Words, classes: Ints) -> None:
        # A `|` before each block keeps patterns from matching across blocks.
        places = np.arange(len(words)) + np.cumsum(words.opens_block)
        spaced = np.full(len(words) + words.opens_block.sum() + 1, b"|", "S1")
        spaced[places] = _before_context(words, _CLASS_SYMBOLS[classes])
        self._string = spaced.tobytes().decode()
        for pattern, symbol in words.language.grammar.rewrites:
            self._string = pattern.sub(symbol, self._string)
        self.of_words: Ints = np.frombuffer(self._string.encode(), np.uint8)[places]
        self._words_before = np.append(0, np.cumsum(spaced != b"|"))

    def are(self, symbols: str) -> Bools:
        """Which words have one of these symbols."""
        return _among(self.of_words, symbols)

    def find(self, pattern: regex.Pattern[str], *, overlapped: bool = False) -> Ints:
        """The first word and the stop of each match: two rows, with a column for each."""
        matches = pattern.finditer(self._string, overlapped=overlapped, concurrent=False)
        places = np.fromiter(chain.from_iterable(map(regex.Match.span, matches)), np.int64)
        return self._words_before[places.reshape(-1, 2).T]


def _before_context(words: Words, by_tag: NDArray[np.bytes_]) -> NDArray[np.bytes_]:
    spellings = "".join(map(_spelling_symbol(words.language), words.forms))
    by_spelling = np.frombuffer(spellings.encode(), "S1")[words.form_ids]
    is_stop_word, is_hyphenated = by_spelling == _STOP_WORD.encode(), by_spelling == _HYPHENATED.encode()
    is_content = is_hyphenated | (by_spelling == _CONTENT.encode())

    # A capital marks a name, unless a heading, or the start of a sentence or an aside, explains it.
    has_capital = words.is_capitalised & ~words.in_heading
    is_named = has_capital & ~words.opens_sentence & ~np.roll(_among(by_spelling, ".q`("), 1)
    before_name = has_capital & np.roll(is_named & is_content, -1)
    opens_quotation = has_capital & np.roll(by_spelling == b"q", 1) & words.is_glued
    is_named |= before_name & (opens_quotation | _among(by_tag, "NPAC"))
    before_common_word = np.roll(is_content & ~words.is_capitalised & ~words.opens_block, -1)
    if words.language.names_by_tag:
        has_capital = is_named = by_tag == b"P"
    is_lone_adjective = (
        (by_tag == b"A") & before_common_word & ~np.roll(is_named & is_content, 1)
    )  # Greek myth
    rules = [
        (is_content & is_named & ~is_lone_adjective, b"P"),
        (is_content & (by_tag == b"P") & ~has_capital, b"N"),
        (is_hyphenated & ~_among(by_tag, "NPG"), b"A"),
        (is_content, by_tag),
        (is_stop_word & is_named, b"T"),
        (is_stop_word & _among(by_tag, "Div"), by_tag),
        (is_stop_word, b"x"),
    ]
    conditions, symbols = zip(*rules, strict=True)
    chosen: NDArray[np.bytes_] = np.select(conditions, symbols, by_spelling)
    return chosen


def _among(codes: NDArray[np.bytes_] | Ints, symbols: str) -> Bools:
    return _is_listed(symbols).take(codes.view(np.uint8))


@cache
def _is_listed(symbols: str) -> Bools:
    """For each ASCII code, whether it is that of one of these symbols."""
    return np.array([chr(code) in symbols for code in range(128)])


@cache
def _spelling_symbol(language: Language) -> Callable[[str], str]:
    any_listed = regex.compile("|".join(words.pattern for _, words in language.grammar.spellings))

    @lru_cache(REMEMBERED_FORMS)
    def symbol(form: str) -> str:
        form = unbroken(language.standard(form))
        if any_listed.fullmatch(form):
            return next(symbol for symbol, words in language.grammar.spellings if words.fullmatch(form))
        if language.is_content(form):
            return _HYPHENATED if "-" in form or "–" in form else _CONTENT
        if language.is_stop_word(form):
            return _STOP_WORD
        return "#" if form[:1].isdigit() else "."

    return symbol
