"""From a page's wikitext to its whole, clean sentences."""

import re
from collections.abc import Iterator
from functools import cache

import sentencex

from kpipe.corpus.drops import Drop, Drops
from kpipe.errors import unknown
from kpipe.wikipedia.markup import HOLE, Renderer
from kpipe.wikipedia.templates import ASIDE
from kpipe.wikipedia.wiki import DEFAULT_LANGUAGE, WIKIS, Wiki, find_wiki, wiki_or_default

MIN_WORDS = 3
MAX_SENTENCE_CHARACTERS = 1000
MAX_PARAGRAPH_CHARACTERS = 50_000

_BRACKETS = re.compile(r"\(((?:[^()]++|\([^()]*+\))*+)\)")
_LOOSE = ("  ", " ,", " ;", " )", " . ")  # what is left where an aside was cut
_AFTER_A_SPACE = re.compile(r"[,;.)](?<= .)")
_MARKUP = re.compile(r"\{|\}|\||<|\[\[|\]\]|://|==|''|&\w+;|, ?[,.;]|\"\"")
_ENDED = re.compile(r"[.!?。।؟][\"'”’»)\]]*$")
_OPENED = re.compile(r"(?![a-z]+\b|\W )[\w\"'“‘«„($£€¿¡]")


class _Patterns:
    """The patterns that hold a wiki's own words."""

    def __init__(self, wiki: Wiki) -> None:
        pronounced = re.escape(wiki.pronunciation_word)
        self.unreadable_aside = re.compile(
            rf"[\x01{ASIDE}ˈˌː]"  # a hole, or a sign of the phonetic alphabet
            rf"|\d° ?[\d.′'″\" ]*+[{wiki.latitude_letters}]\b.*°"  # coordinates
            rf"|^\W*$|: ?$|^ ?{pronounced}\W*$"  # what is left where a template showed nothing
        )
        # Most asides are plain words in ASCII, which is quick to tell.
        self.plain_aside = re.compile(rf"(?!{pronounced})\w[ -:<-~–]*(?<![ ,:])", re.ASCII)
        self._abbreviation = re.compile(rf"(?:^|[ (])(?:{'|'.join(map(re.escape, wiki.abbreviations))})\.$")
        # The longest abbreviation, with a character before it, its full stop and two spaces.
        self._tail_length = max(map(len, wiki.abbreviations), default=0) + 4

    def ends_in_abbreviation(self, text: str) -> bool:
        return bool(self._abbreviation.search(text[-self._tail_length :].rstrip()))


_patterns_of = cache(_Patterns)


def clean_wikitext(wikitext: str, language: str = "en") -> list[str]:
    """Turn the source of a Wikipedia page into plain sentences.

    References, tables, images and boxes are left out, and so is any sentence with markup that carries
    meaning and cannot be rendered, such as a formula.

    Args:
        wikitext: The page's source, as in a dump or in Wikipedia's editor.
        language: The code of the wiki's language. So far there is only `en`.

    Returns:
        The page's whole sentences, in order.

    Raises:
        InputError: There are no cleaning rules for `language`.

    Example:
        >>> clean_wikitext("The [[mill]] is {{convert|41|m|ft}} high.<ref>Ng 2001</ref>")
        ['The mill is 41 metres high.']
    """
    if find_wiki(language) is None:
        raise unknown("Wikipedia language", language, WIKIS)
    return clean_page(wikitext, Drops(), language)


def clean_page(wikitext: str, drops: Drops, language: str = DEFAULT_LANGUAGE) -> list[str]:
    """Like `clean_wikitext`, but what is left out is counted in `drops`, and any `language` will do.

    One that has no `Wiki` is split into sentences by its own rules, and cleaned by the default wiki's.
    """
    wiki = wiki_or_default(language)
    renderer, patterns = Renderer(wiki, drops), _patterns_of(wiki)
    kept = []
    for paragraph in renderer.paragraphs(wikitext):
        if len(paragraph) > MAX_PARAGRAPH_CHARACTERS:
            drops[Drop("section", "paragraph_too_large")] += 1
            continue
        for sentence in _sentences(_without_asides(paragraph, patterns), language, patterns):
            hole = HOLE.search(sentence) if "\x01" in sentence else None
            if hole:
                drops[renderer.holes[int(hole[1])]] += 1
            elif reason := _fault(sentence):
                drops[Drop("sentence", reason)] += 1
            else:
                kept.append(sentence)
    return kept


def _without_asides(paragraph: str, patterns: _Patterns) -> str:
    kept = paragraph
    if "(" in paragraph:
        kept = _BRACKETS.sub(lambda brackets: _readable_parts(brackets[1], patterns), paragraph)
    if kept == paragraph and not _AFTER_A_SPACE.search(kept):
        return kept
    kept = f"{kept} ".replace(". . .", "...")
    for loose in _LOOSE:
        kept = kept.replace(loose, loose[1:])
    return kept.strip()


def _readable_parts(aside: str, patterns: _Patterns) -> str:
    """An aside in its brackets, less pronunciations, coordinates and holes. Its sentence stays whole."""
    if patterns.plain_aside.fullmatch(aside):
        return f"({aside})"
    parts = [aside] if "(" in aside else aside.split(";")
    readable = ";".join(part for part in parts if not patterns.unreadable_aside.search(part)).strip(" ,")
    return f"({readable})" if readable else ""


def _sentences(paragraph: str, language: str, patterns: _Patterns) -> Iterator[str]:
    """sentencex's sentences, with those joined that it cut at an abbreviation."""
    if not paragraph:
        return
    pending = ""
    for piece in sentencex.segment(language, paragraph):
        if pending and not (piece[0].islower() or patterns.ends_in_abbreviation(pending)):
            yield pending.strip()
            pending = ""
        pending += piece
    if pending.strip():
        yield pending.strip()


def _fault(sentence: str) -> str | None:
    """The reason to drop a sentence, if there is one."""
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
