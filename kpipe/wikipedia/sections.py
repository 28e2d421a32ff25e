"""Leaving out the sections that list a page's sources and links."""

import re
from collections.abc import Iterator

from kpipe.corpus.drops import Drop, Drops
from kpipe.wikipedia.wiki import Wiki

_HEADING = re.compile(r"\n(={1,6})([^\n]*)")
_LIST_LINE = re.compile(r"\n[*#][^\n]*")
# A paragraph that is no heading, box, table or image.
_PARAGRAPH = re.compile(r"\n(?![\s={}|!<]|\[\[[^\[\]|\n]*:)[^\n]++(?:\n\w[^\n]*+)*+")
_HAS_SENTENCE = re.compile(r"(?![*#:;]).*(?:[^\W\d]{2}|[\d\])'\"])(?:\.(?:\s|\{|$)|。)")
_CITATION = re.compile(r"^\w+, [A-Z]|ISBN|\(\d{4}\)[.:,]|\bpp?\. ?\d|\[https?:")


def body_sections(text: str, wiki: Wiki, drops: Drops) -> Iterator[str]:
    """The page less its end sections and their subsections, which are counted in `drops`.

    A heading such as "Sources" may also name a topic. Its prose is kept if the section opens with a
    sentence, and no end section came before it.
    """
    start, has_ended = 0, False
    for title, section_start, section_end in _end_sections(text, re.compile(wiki.end_headings)):
        yield f"{text[start:section_start]}\n"
        section, start = text[section_start:section_end], section_end
        if not has_ended and re.fullmatch(wiki.topic_headings, title) and _opens_with_prose(section):
            yield _LIST_LINE.sub("\n", section)
        else:
            drops[Drop("section", "references")] += 1
            has_ended = has_ended or not section.startswith("\n===")
    yield text[start:]


def _end_sections(text: str, end_heading: re.Pattern[str]) -> Iterator[tuple[str, int, int]]:
    """The title, start and end of each outermost section with such a heading."""
    open_title, open_level, start = "", 0, 0
    for heading in _HEADING.finditer(text):
        level, title = len(heading[1]), heading[2].strip("= \t").lower()[:80]
        if level <= open_level:
            yield open_title, start, heading.start()
            open_level = 0
        if not open_level and end_heading.fullmatch(title):
            open_title, open_level, start = title, level, heading.start()
    if open_level:
        yield open_title, start, len(text)


def _opens_with_prose(section: str) -> bool:
    found = _PARAGRAPH.search(section)
    first = found[0].replace("\n", " ").strip() if found else ""
    return bool(_HAS_SENTENCE.match(first)) and not _CITATION.search(first)
