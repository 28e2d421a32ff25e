"""From a page's wikitext to its whole, clean sentences."""

import re
from collections.abc import Iterator

import sentencex

from kpipe.corpus.drops import Drop, Drops
from kpipe.wikipedia.markup import HOLE, Renderer
from kpipe.wikipedia.templates import ASIDE

MIN_WORDS = 3
MAX_SENTENCE_CHARACTERS = 1000
MAX_PARAGRAPH_CHARACTERS = 50_000

_BRACKETS = re.compile(r"\(((?:[^()]++|\([^()]*+\))*+)\)")
_UNREADABLE = re.compile(rf"[\x01{ASIDE}ˈˌː]|\d° ?[\d.′'″\" ]*+[NS]\b.*°|^\W*$|: ?$|^ ?pronounced\W*$")
_PLAIN = re.compile(r"(?!pronounced)\w[ -:<-~–]*(?<![ ,:])", re.ASCII)  # most asides, and quick to tell
_LOOSE = ("  ", " ,", " ;", " )", " . ")  # what is left where an aside was cut
_AFTER_A_SPACE = re.compile(r"[,;.)](?<= .)")
_MARKUP = re.compile(r"\{|\}|\||<|\[\[|\]\]|://|==|''|&\w+;|, ?[,.;]|\"\"")
_ENDED = re.compile(r"[.!?。।؟][\"'”’»)\]]*$")
_OPENED = re.compile(r"(?![a-z]+\b|\W )[\w\"'“‘«„($£€¿¡]")
_CUT_AT_ABBREVIATION = re.compile(r"(?:^|[ (])(?:c|ca|r|fl|lit|v|vs|e\.g|i\.e|cf|Mt|Lt|Gen|Rev)\.$")


def clean_wikitext(wikitext: str) -> list[str]:
    """The clean sentences of an English Wikipedia page, in order."""
    return clean_page(wikitext, Drops())


def clean_page(wikitext: str, drops: Drops, language: str = "en") -> list[str]:
    """A page's clean sentences. Those left out are added to `drops`."""
    renderer = Renderer(drops)
    kept = []
    for paragraph in renderer.paragraphs(wikitext):
        if len(paragraph) > MAX_PARAGRAPH_CHARACTERS:
            drops[Drop("section", "paragraph_too_large")] += 1
            continue
        for sentence in _sentences(_without_asides(paragraph), language):
            if "\x01" in sentence and (hole := HOLE.search(sentence)):
                drops[renderer.holes[int(hole[1])]] += 1
            elif reason := _fault(sentence):
                drops[Drop("sentence", reason)] += 1
            else:
                kept.append(sentence)
    return kept


def _without_asides(paragraph: str) -> str:
    kept = _BRACKETS.sub(_readable_parts, paragraph) if "(" in paragraph else paragraph
    if kept == paragraph and not _AFTER_A_SPACE.search(kept):
        return kept
    kept = f"{kept} ".replace(". . .", "...")
    for loose in _LOOSE:
        kept = kept.replace(loose, loose[1:])
    return kept.strip()


def _readable_parts(brackets: re.Match[str]) -> str:
    """An aside less its pronunciations, coordinates and holes: its sentence is whole without them."""
    if _PLAIN.fullmatch(brackets[1]):
        return brackets[0]
    parts = brackets[1].split(";") if "(" not in brackets[1] else [brackets[1]]
    readable = ";".join(part for part in parts if not _UNREADABLE.search(part)).strip(" ,")
    return f"({readable})" if readable else ""


def _sentences(paragraph: str, language: str) -> Iterator[str]:
    """sentencex's sentences, with those joined that it cut at an abbreviation."""
    pending = ""
    for piece in sentencex.segment(language, paragraph) if paragraph else ():
        if pending and not (piece[0].islower() or _CUT_AT_ABBREVIATION.search(pending[-7:].rstrip())):
            yield pending.strip()
            pending = ""
        pending += piece
    if pending.strip():
        yield pending.strip()


def _fault(sentence: str) -> str | None:
    if ASIDE in sentence:
        return "pronunciation_or_script"
    is_usual = sentence[-1] == "." and sentence[0].isupper()
    if not (is_usual or (_ENDED.search(sentence[-5:]) and _OPENED.match(sentence))):
        return "fragment"
    if len(sentence) > MAX_SENTENCE_CHARACTERS:
        return "too_long"
    if len(sentence.split(" ", MIN_WORDS - 1)) < MIN_WORDS:
        return "too_short"
    if _MARKUP.search(sentence):
        return "leftover_markup"
    for opener, closer in ("()", "[]"):
        if (opener in sentence or closer in sentence) and sentence.count(opener) != sentence.count(closer):
            return "fragment"
    return None
