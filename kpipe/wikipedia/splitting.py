"""Splitting a paragraph into sentences: sentencex's pieces, with those joined that it cut wrongly."""

import re

import sentencex

from kpipe.wikipedia.markup import NO_BREAK
from kpipe.wikipedia.wiki import Wiki

_TAIL = 16  # characters, which hold any abbreviation, with its stops
_SHORT = 4  # letters at most in a closing abbreviation
_INITIALS = r"(?:[^\W\d]{1,2}\.-?)+[^\W\d]"  # "p.m" and "J.-C"
_ELISION = re.compile(r"\w+['’](?=[A-Z])")  # as before an abbreviation in "l'O.N.U."
_FIRST_WORD = re.compile(r"\W?(\w*+)(?!\.)")
_BEFORE_DIGIT_OR_SMALL_LETTER = re.compile(r"([。！？])(?=[\da-z])")
_AFTER_A_QUOTED_SENTENCE = re.compile(r"(?<=[。！？]”)(?=[\da-z])")
_CUT_HERE = "\u2060"  # invisible, and removed from all text before
_WIDE_END = re.compile(r"[。！？][”’」』）)]*\s*$")


class Splitter:
    """Splits the paragraphs of `wiki`."""

    def __init__(self, wiki: Wiki) -> None:
        self._abbreviations = frozenset(wiki.abbreviations)
        self._closing_abbreviation = re.compile(f"{_INITIALS}|{wiki.closing_abbreviations}")
        self._openers = frozenset(wiki.sentence_openers)
        self._pieces = sentencex.segment if wiki.has_spaces else _unspaced_pieces
        self._ends_between = self._ends_at_a_stop if wiki.has_spaces else _ends_at_a_wide_mark

    def sentences(self, paragraph: str, language: str) -> list[str]:
        """The paragraph's sentences, not stripped, by the rules for the `language` with this code."""
        has_no_mark = paragraph.isascii() and not ("." in paragraph or "!" in paragraph or "?" in paragraph)
        if has_no_mark or not paragraph:  # as in most list items
            return [paragraph]
        sentences, pending = [], ""
        for piece in self._pieces(language, paragraph):
            if pending and self._ends_between(pending, piece):
                sentences.append(pending)
                pending = piece
            else:
                pending += piece
        sentences.append(pending)
        return [text.replace(NO_BREAK, "") for text in sentences] if NO_BREAK in paragraph else sentences

    def _ends_at_a_stop(self, text: str, following: str) -> bool:
        first = following[0]
        if first.islower() or first == NO_BREAK or (first in "-,;:" and text[-1] != " "):
            return False
        last_word = text[-_TAIL:].rstrip().rpartition(" ")[2]
        if last_word[-1:] != ".":
            return not last_word.endswith(NO_BREAK)
        word = last_word[:-1].lstrip("(")
        if len(word) > _SHORT and word.isalpha():  # as most are
            return word not in self._abbreviations
        if "'" in word or "’" in word:
            word = _ELISION.sub("", word)
        if word in self._abbreviations:
            return False
        if (len(word) <= _SHORT or "." in word) and self._closing_abbreviation.fullmatch(word):
            opener = _FIRST_WORD.match(following)
            return opener is not None and opener[1] in self._openers
        return True


def _unspaced_pieces(language: str, paragraph: str) -> list[str]:
    """sentencex does not cut before a digit or a small letter, so a mark is set between for it."""
    pieces = sentencex.segment(language, _BEFORE_DIGIT_OR_SMALL_LETTER.sub(rf"\1{_CUT_HERE}", paragraph))
    unmarked = (piece.replace(_CUT_HERE, "") for piece in pieces)
    return [part for piece in unmarked for part in _AFTER_A_QUOTED_SENTENCE.split(piece) if part]


def _ends_at_a_wide_mark(text: str, following: str) -> bool:
    """In Chinese and Japanese the marks of ASCII end no sentence."""
    return following[0] != NO_BREAK and bool(_WIDE_END.search(text[-_TAIL:]))
