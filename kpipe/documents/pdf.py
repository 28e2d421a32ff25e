"""PDF files: their text layer, which is a heap of placed characters with no lines or paragraphs."""

import ctypes
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from typing import BinaryIO

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from kpipe.documents.blocks import as_row
from kpipe.documents.columns import Columns, Row
from kpipe.documents.faults import UnreadableFileError, library_faults
from kpipe.documents.pdf_lines import (
    Line,
    Word,
    in_reading_order,
    join_words,
    without_lone_heads,
    without_running_heads,
)
from kpipe.documents.pdf_paragraphs import LINE_END_HYPHEN, build_paragraphs, largest_heading

MAX_PAGES = 10_000

# An accent that is drawn apart from any letter is no word.
_WORD = re.compile(rf"[^\s{LINE_END_HYPHEN}\u0300-\u036f][^\s{LINE_END_HYPHEN}]*{LINE_END_HYPHEN}?")
# Digits that may be the number of a note, after a word or before the note. Those of `km2` or `x2` are not.
_NOTE_NUMBER = re.compile(
    r"""(?<=[^\W\d]{3}) [.,;:!?)"”’]* (\d+(?:[,–]\d+)*) (?=[.,;:]?(?:\s|$))
    | ^(\d{1,2}) (?=[A-Z][a-z ])""",
    re.MULTILINE | re.VERBOSE,
)
_BLANK = "\u200b"  # keeps the indices of the characters, and is dropped from the words
_MIN_RAISE = 0.3  # of a superscript above the baseline, in its own heights
# What programs put in when the author gave no title.
_NO_TITLE = re.compile(
    r"untitled.*|microsoft \w+ - .*|.*\.(docx?|dvi|html?|indd|odt|pdf|ps|rtf|tex)|", re.IGNORECASE
)
_PDFIUM_LOCK = threading.Lock()  # PDFium must never run on two threads at once


def read(file: BinaryIO, name: str, columns: Columns) -> Iterator[Row]:
    """The paragraphs in reading order, and the saved title, or else the first page's largest text."""
    content = file.read()
    with _PDFIUM_LOCK, library_faults(name, "PDF file"), closing(_open(content, name)) as document:
        if len(document) > MAX_PAGES:
            raise UnreadableFileError(
                f"{name} has over {MAX_PAGES:,} pages, which is the limit.", "too_large"
            )
        title = document.get_metadata_value("Title").strip()
        pages = [_read_page(document, number) for number in range(len(document))]
    pages = list(map(in_reading_order, without_running_heads(pages)))
    if not any(pages):
        raise UnreadableFileError(
            f"{name} has no text layer. If it is a scan, run OCR on it first.", "scanned"
        )
    yield as_row(build_paragraphs(pages), largest_heading(pages) if _NO_TITLE.fullmatch(title) else title)


def _open(content: bytes, name: str) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableFileError(
                f"{name} is encrypted. Save it without its password.", "encrypted"
            ) from error
        raise


def _read_page(document: pdfium.PdfDocument, number: int) -> list[Line]:
    with closing(document[number]) as page, closing(page.get_textpage()) as text_page:
        lines = join_words(_words(text_page))
        if len(document) > 1 or page.get_rotation():
            return lines
        _, bottom, _, top = page.get_bbox()
        return without_lone_heads(lines, -top, -bottom)


def _words(page: pdfium.PdfTextPage) -> Iterator[Word]:
    """The words in the order they are drawn. Text that lies on its side is placed as if it were upright."""
    text, handle = _without_note_numbers(_characters(page), page), page.raw
    first, last = raw.FS_RECTF(), raw.FS_RECTF()
    quarter_turns = 0
    for word in _WORD.finditer(text):
        start, end = word.span()
        if start == 0 or text[start - 1] == "\n":
            quarter_turns = round(raw.FPDFText_GetCharAngle(handle, start) / (math.pi / 2)) % 4
        raw.FPDFText_GetLooseCharBox(handle, start, first)
        raw.FPDFText_GetLooseCharBox(handle, end - 1, last)
        letters = word[0].replace(_BLANK, "")
        if not letters:
            continue
        if quarter_turns == 0:
            yield letters, first.left, last.right, -first.top, -first.bottom
        elif quarter_turns == 1:
            yield letters, -first.top, -last.bottom, -first.right, -first.left
        elif quarter_turns == 2:
            yield letters, -first.right, -last.left, first.bottom, first.top
        else:
            yield letters, first.bottom, last.top, first.left, first.right


def _without_note_numbers(text: str, page: pdfium.PdfTextPage) -> str:
    """The text with blanks in place of the raised numbers of notes, which would stick to their words."""

    def blanked(found: re.Match[str]) -> str:
        start, end = found.span(found.lastindex or 0)
        letter = start - 1 if found[1] else end
        if not _is_raised(page, start, letter):
            return found[0]
        return text[found.start() : start] + _BLANK * (end - start)

    return _NOTE_NUMBER.sub(blanked, text)


def _is_raised(page: pdfium.PdfTextPage, digit: int, letter: int) -> bool:
    """Whether the character at one index stands well above the baseline of that at another, upright one."""
    left, baseline = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(page.raw, letter, left, baseline)
    _, foot, _, head = page.get_charbox(digit)
    is_upright = abs(raw.FPDFText_GetCharAngle(page.raw, letter)) < 0.01
    return bool(is_upright and foot - baseline.value > _MIN_RAISE * (head - foot))


def _characters(page: pdfium.PdfTextPage) -> str:
    """The page's text, with each character at the index under which PDFium has its box."""
    text: str = page.get_text_range()
    if len(text) == page.count_chars():
        return text
    # PDFium's text lacks some characters, and holds others as two. Asking for each one is slower.
    codes = (raw.FPDFText_GetUnicode(page.raw, index) for index in range(page.count_chars()))
    return "".join(chr(min(code, 0x10FFFF)) for code in codes).replace("\x02", LINE_END_HYPHEN)
