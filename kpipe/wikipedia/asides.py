"""Removing pronunciations, coordinates and holes from brackets, so that their sentence stays whole."""

import re

from kpipe.wikipedia.templates import ASIDE, FOREIGN_END, FOREIGN_START
from kpipe.wikipedia.wiki import Wiki

_BRACKETS = re.compile(r"\(((?:[^()]++|\([^()]*+\))*+)\)")
_WIDE_BRACKETS = re.compile(r"（((?:[^（）]++|（[^（）]*+）)*+)）")
_FOREIGN = re.compile(f"{FOREIGN_START}[^{FOREIGN_START}{FOREIGN_END}]*+{FOREIGN_END}")
_DATES_AFTER_A_NAME = re.compile(rf"{ASIDE} ?[,，、]((?=[^{ASIDE}]*\d{{3}})[^{ASIDE}]*)$")
_LOOSE = ("  ", " ,", " )", " . ")  # what is left where an aside was cut
_AFTER_A_SPACE = re.compile(r" [,;.)]")


class Asides:
    """Tidies the brackets in the paragraphs of `wiki`."""

    def __init__(self, wiki: Wiki) -> None:
        pronounced = re.escape(wiki.pronunciation_word)
        self._unreadable = re.compile(
            rf"[\x01{ASIDE}{FOREIGN_START}ˈˌː]"  # a hole, or a sign of the phonetic alphabet
            rf"|\d° ?[\d.′'″\" ]*+[{wiki.latitude_letters}]\b.*°"  # coordinates
            rf"|^\W*$|[:：] ?$|^ ?{pronounced}\W*$"  # what is left where a template showed nothing
        )
        # Most asides are plain words in ASCII, which is quick to tell.
        self._plain = re.compile(rf"(?!{pronounced})\w[ -:<-~–]*(?<![ ,:])", re.ASCII)
        self._loose = _LOOSE if wiki.has_space_before_semicolon else (*_LOOSE, " ;")

    def tidy(self, paragraph: str) -> str:
        """The paragraph with only the readable parts of its brackets."""
        kept = paragraph
        if "(" in kept:
            kept = _BRACKETS.sub(self._readable_parts, kept)
        if "（" in kept:
            kept = _WIDE_BRACKETS.sub(self._readable_parts, kept)
        if FOREIGN_START in kept or FOREIGN_END in kept:
            kept = kept.replace(FOREIGN_START, "").replace(FOREIGN_END, "")
        if kept == paragraph and not _AFTER_A_SPACE.search(kept):
            return kept
        kept = f"{kept} ".replace(". . .", "...")
        for loose in self._loose:
            kept = kept.replace(loose, loose[1:])
        return kept.strip()

    def _readable_parts(self, brackets: re.Match[str]) -> str:
        opener, aside, closer = brackets[0][0], brackets[1], brackets[0][-1]
        if self._plain.fullmatch(aside):
            return brackets[0]
        aside = _FOREIGN.sub(ASIDE, aside)
        semicolon = "；" if "；" in aside else ";"
        parts = map(_dates_only, [aside] if opener in aside else aside.split(semicolon))
        readable = semicolon.join(part for part in parts if not self._unreadable.search(part)).strip(" ,，、")
        return f"{opener}{readable}{closer}" if readable else ""


def _dates_only(part: str) -> str:
    """Of a foreign name or a pronunciation, a comma and life dates, the dates. Any other part whole."""
    dates = _DATES_AFTER_A_NAME.search(part) if ASIDE in part else None
    return dates[1] if dates else part
