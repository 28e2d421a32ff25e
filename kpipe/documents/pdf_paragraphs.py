"""From the lines of a PDF's pages to paragraphs, with the words whole that line ends had cut."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from kpipe.documents.pdf_lines import Line, body_height

LINE_END_HYPHEN = "\ufffe"  # as PDFium marks it

_SAME_SIZE = 0.1  # the share by which two heights may differ
_PARAGRAPH_SPACING = 1.2  # times the usual step from line to line
_SINGLE_SPACING = 1.4  # in heights of a line; no shorter step sets a paragraph off
_INDENT = 0.5  # in heights of a line
_MIN_WRAPPED_WORDS = 4  # a line with fewer is a heading, an item or a cell
_MIN_WRAPPED_WIDTH = 0.55  # unless its width is this share of the widest line nearby
_N_NEIGHBOURS = 4  # the lines on each side that show how wide a column is
_MIN_JUSTIFIED_LINES = 3  # that end at one place
_BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙·\ue000-\uf8ff]\s*")
_ITEM_MARK = re.compile(r"(?:[-–*]|\(?(?:\d{1,2}|[a-z])[.)]|\[\d+\]) ")
_SENTENCE_END = re.compile(r"[.!?:][\"'”’)\]]*\d{0,2}$")
_DOT_LEADER = re.compile(r"\.(?: ?\.){4,}")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_CUT_WORD = re.compile(rf"\b(\w++){LINE_END_HYPHEN}(\w*+)")


@dataclass
class _Paragraph:
    lines: list[str]
    height: float


def build_paragraphs(pages: list[list[Line]]) -> list[str]:
    """The paragraphs, headings, list items and table cells of pages whose lines are in reading order."""
    paragraphs = _rejoined(_paragraphs(pages), body_height(pages))
    text = "\n".join(_join_lines(paragraph.lines) for paragraph in paragraphs)
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return _DOT_LEADER.sub("\n", _mend_cut_words(text)).split("\n")


def largest_heading(pages: list[list[Line]]) -> str:
    """The text near the start of the first page that is in the largest type, if that is above the body's."""
    lines = [line for line in pages[0][:20] if len(line.text) > 3]
    largest = max(lines, key=lambda line: line.height, default=None)
    if largest is None or largest.height < 1.2 * body_height(pages):
        return ""
    runs = groupby(lines, lambda line: _is_same_size(line.height, largest.height))
    heading = next(run for is_largest, run in runs if is_largest)
    return _mend_cut_words(_join_lines([line.text for line in heading]))


def _paragraphs(pages: list[list[Line]]) -> list[_Paragraph]:
    lines = [line for page in pages for line in page]
    usual_steps = _usual_steps(lines)
    paragraphs: list[_Paragraph] = []
    for number, line in enumerate(lines):
        if number and _goes_on(lines, number, usual_steps):
            paragraphs[-1].lines.append(line.text)
        else:
            bullet = _BULLET.match(line.text)
            paragraphs.append(_Paragraph([line.text[bullet.end() :] if bullet else line.text], line.height))
    return paragraphs


def _usual_steps(lines: list[Line]) -> dict[int, float]:
    """For each size of type, the commonest distance between two lines of one sentence."""
    steps = Counter(
        (round(above.height), round(line.bottom - above.bottom))
        for above, line in pairwise(lines)
        if line.text[0].islower()
        and above.n_words >= _MIN_WRAPPED_WORDS
        and above.height / 2 < line.bottom - above.bottom < 3 * above.height
    )
    return dict(reversed([size_and_step for size_and_step, _ in steps.most_common()]))


def _goes_on(lines: list[Line], number: int, usual_steps: dict[int, float]) -> bool:
    """Whether the line with this number continues the paragraph of the one before."""
    before, line = lines[number - 1], lines[number]
    if _BULLET.match(line.text) or line.is_level_with(before):
        return False
    if before.text.endswith(LINE_END_HYPHEN) and line.text[0].islower():
        return True
    is_open = not _SENTENCE_END.search(before.text[-8:])
    is_long = before.n_words >= _MIN_WRAPPED_WORDS or _is_as_wide_as_prose(lines, number - 1)
    is_mid_sentence = is_open and is_long and line.text[0].islower() and not _ITEM_MARK.match(line.text)
    if not _is_same_size(before.height, line.height) and not is_mid_sentence:
        return False

    if line.bottom < before.bottom:  # in a new column or page, or in the next cell
        is_cell = number > 1 and before.is_level_with(lines[number - 2])
        may_go_on = is_long and is_open and not is_cell and not _ITEM_MARK.match(line.text)
        return may_go_on and _is_full(lines, number - 1)
    usual_step = usual_steps.get(round(before.height), _SINGLE_SPACING * before.height)
    longest_step = max(_PARAGRAPH_SPACING * usual_step, _SINGLE_SPACING * before.height)
    if not line.shares_column_with(before) or line.bottom - before.bottom > longest_step:
        return False
    if is_mid_sentence:
        return True
    is_indented = line.left - before.left > _INDENT * line.height
    if _ITEM_MARK.match(line.text) or (is_indented and not is_open):
        return False
    is_narrow_cell = line.text[0].islower() and _is_beside_nothing(lines, number)
    return (is_long or is_narrow_cell) and _is_full(lines, number - 1)


def _is_full(lines: list[Line], number: int) -> bool:
    """Whether this line's column had no room for the first word of the next line."""
    line, after, neighbours = lines[number], lines[number + 1], _neighbours(lines, number)
    if sum(abs(other.right - line.right) < 0.5 for other in neighbours) >= _MIN_JUSTIFIED_LINES:
        return True  # however far another line juts into the margin
    room = max(other.right for other in [line, *neighbours]) - line.right
    character_width = (after.right - after.left) / len(after.text)
    return room <= character_width * (len(after.text.partition(" ")[0]) + 1) + after.height


def _is_as_wide_as_prose(lines: list[Line], number: int) -> bool:
    """In a narrow column, a few long words fill a line."""
    prose = [other for other in _neighbours(lines, number) if other.n_words >= _MIN_WRAPPED_WORDS]
    widest = max((other.right - other.left for other in prose), default=math.inf)
    return lines[number].right - lines[number].left > _MIN_WRAPPED_WIDTH * widest


def _neighbours(lines: list[Line], number: int) -> list[Line]:
    """The lines around this one that are in its column and its size of type."""
    line, nearby = lines[number], lines[max(0, number - _N_NEIGHBOURS) : number + _N_NEIGHBOURS + 1]
    return [
        other
        for other in nearby
        if _is_same_size(other.height, line.height) and other.shares_column_with(line)
    ]


def _is_beside_nothing(lines: list[Line], number: int) -> bool:
    """A cell's lines are drawn one after another, so a line with another at its side begins a new row."""
    return number + 1 == len(lines) or not lines[number].is_level_with(lines[number + 1])


def _rejoined(paragraphs: list[_Paragraph], body: float) -> Iterator[_Paragraph]:
    """Join the halves of a sentence that footnotes or a caption, in smaller type, have come between."""
    kept: list[_Paragraph] = []
    unfinished: _Paragraph | None = None
    for paragraph in paragraphs:
        if paragraph.height < (1 - _SAME_SIZE / 2) * body:
            kept.append(paragraph)
            continue
        if unfinished and unfinished is not kept[-1] and paragraph.lines[0][:1].islower():
            unfinished.lines += paragraph.lines
            paragraph = unfinished
        else:
            kept.append(paragraph)
        is_unfinished = len(paragraph.lines) > 1 and not _SENTENCE_END.search(paragraph.lines[-1])
        unfinished = paragraph if is_unfinished else None
    return iter(kept)


def _is_same_size(height: float, other: float) -> bool:
    return abs(height - other) <= _SAME_SIZE * max(height, other)


def _join_lines(lines: list[str]) -> str:
    """PDFium does not mark a hyphen at the end of a page, or after a digit."""
    text = re.sub(rf"(?<=\w)[-\xad{LINE_END_HYPHEN}]\n", LINE_END_HYPHEN, "\n".join(lines))
    return text.replace("\n", " ")


def _mend_cut_words(text: str) -> str:
    """Tell "tur-bine" from "deep-water" by how the rest of the text spells them, and words like them."""
    if LINE_END_HYPHEN not in text:
        return text
    whole_words = set(re.findall(r"\w+(?:-\w+)*", _CUT_WORD.sub(" ", text).lower()))
    compounds = {pair for word in whole_words if "-" in word for pair in pairwise(word.split("-"))}
    known = whole_words.union(*compounds)
    cuts = [(first.lower(), second.lower()) for first, second in _CUT_WORD.findall(text)]
    n_joined = sum(first + second in known for first, second in cuts)
    cuts_at_syllables = n_joined > sum(cut in compounds for cut in cuts)  # as TeX does, and Word does not

    def mended(found: re.Match[str]) -> str:
        first, second = found[1].lower(), found[2].lower()
        if (first, second) in compounds or not (first + second).isalpha() or not second:
            has_hyphen = True
        elif first + second in known:
            has_hyphen = False
        else:
            are_two_words = min(len(first), len(second)) > 2 and first in known and second in known
            has_hyphen = are_two_words or not cuts_at_syllables or found[2].istitle()
        return f"{found[1]}-{found[2]}" if has_hyphen else found[1] + found[2]

    return _CUT_WORD.sub(mended, text).replace(LINE_END_HYPHEN, "-")
