"""Reading brat's standoff format: a text, and an `.ann` file with a line for each annotation."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from kpipe.errors import InputError
from kpipe.scienceie.data.faults import Faults

BYTE_ORDER_MARK = "\ufeff"

_SPAN_LINE = re.compile(
    r"T\S*\t(?P<type>\S+) (?P<offsets>\d{1,12} \d{1,12}(?: ?; ?\d{1,12} \d{1,12})*)(?:\t(?P<surface>.*))?"
)
_OTHER_LINE = re.compile(r"[REAMN#]\S*\t|\*\s")  # relations, events, attributes, notes
# brat copies a carriage return from the text into the line. So one ends a line only before the next id.
_LINE_END = re.compile(r"\n|\r(?=[TREAMN#*]\S*\t)")


class Span(NamedTuple):
    """`text[start:end]` with its type. `weight` is 1 in gold, and the score of a predicted span."""

    start: int
    end: int
    type: str
    weight: float = 1.0


@dataclass(frozen=True)
class Passage:
    """A text with its spans. Where it is `partial`, text outside them may hold more."""

    id: str
    text: str
    spans: tuple[Span, ...] = ()
    partial: bool = False


def parse_passage(passage_id: str, annotations: str, text: str, name: str) -> Passage:
    """A text with its annotated spans, and without any byte order mark at its start.

    brat counts that mark in its offsets. Other tools do not, so annotations that fit the text only
    without it are taken too.

    Args:
        passage_id: The passage's id.
        annotations: The content of its `.ann` file.
        text: The content of its `.txt` file.
        name: The `.ann` file's name, for error messages.

    Raises:
        InputError: With a line for each annotation that is malformed or does not fit the text.
    """
    if not text.startswith(BYTE_ORDER_MARK):
        return Passage(passage_id, text, parse_spans(annotations, text, name))
    plain = text.removeprefix(BYTE_ORDER_MARK)
    try:
        with_mark = parse_spans(annotations, text, name)
    except InputError as faults_with_mark:
        try:
            return Passage(passage_id, plain, parse_spans(annotations, plain, name))
        except InputError:
            raise faults_with_mark from None
    spans = [Span(max(span.start - 1, 0), span.end - 1, span.type) for span in with_mark if span.end > 1]
    return Passage(passage_id, plain, tuple(spans))


def parse_spans(annotations: str, text: str | None, name: str) -> tuple[Span, ...]:
    r"""The text-bound annotations. Relations, events, attributes and notes are passed over.

    As the official ScienceIE scorer has it, a repeated span counts once, with its first type, and a
    discontinuous one runs from its first start to its last end.

    >>> parse_spans("T1\tMaterial 5 10\tsteel\n", "Thin steel", "a.ann")
    (Span(start=5, end=10, type='Material', weight=1.0),)

    Args:
        annotations: The content of an `.ann` file.
        text: The text to check offsets and surface forms against, or None for no such check.
        name: The file's name, for error messages.

    Raises:
        InputError: With a line for each annotation that is malformed or does not fit the text.
    """
    spans: dict[tuple[int, int], Span] = {}
    faults = Faults()
    for number, line in enumerate(_LINE_END.split(annotations), 1):
        if line.strip() and not _OTHER_LINE.match(line):
            with faults.collect():
                span = _parse_line(line.rstrip(" \r"), text, f"{name}, line {number}")
                spans.setdefault((span.start, span.end), span)
    faults.raise_if_any()
    return tuple(spans.values())


def _parse_line(line: str, text: str | None, where: str) -> Span:
    match = _SPAN_LINE.fullmatch(line)
    if not match:
        raise InputError(f"{where}: {line[:60]!r} is not a brat annotation.")
    offsets = [int(offset) for offset in re.findall(r"\d+", match["offsets"])]
    fragments = list(zip(offsets[::2], offsets[1::2], strict=True))
    if any(start >= end for start, end in fragments):
        raise InputError(f"{where}: the span {match['offsets']} does not end after it starts.")
    if text is not None:
        _check_against_text(fragments, match["surface"], text, where)
    return Span(min(offsets), max(offsets), match["type"])


def _check_against_text(fragments: list[tuple[int, int]], surface: str | None, text: str, where: str) -> None:
    last_end = max(end for _, end in fragments)
    if last_end > len(text):
        raise InputError(
            f"{where}: the offset {last_end} lies outside the text, which has {len(text)} characters."
        )
    written = " ".join(text[start:end] for start, end in fragments)
    if surface is not None and written.split() != surface.split():
        message = f"{where}: the annotation says {surface!r}, but the text there is {written!r}."
        if "\r" in text:
            message += " The text has Windows line ends: were they changed after it was annotated?"
        raise InputError(message)
