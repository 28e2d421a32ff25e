"""Reading brat's standoff format."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from kpipe.errors import InputError

_SPAN_LINE = re.compile(r"T\S*\t(\S+) (\d{1,12} \d{1,12}(?: ?; ?\d{1,12} \d{1,12})*)(?:\t(.*))?")
_OTHER_LINE = re.compile(r"[REAMN#]\S*\t|\*\s")  # relations, events, attributes, notes


class Span(NamedTuple):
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


def parse_spans(annotations: str, text: str | None, name: str) -> tuple[Span, ...]:
    """The text-bound annotations, checked against the text if it is given.

    As the official ScienceIE scorer has it, a repeated span counts once, with its first type, and a
    discontinuous one runs from its first start to its last end.
    """
    spans: dict[tuple[int, int], Span] = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", annotations), 1):
        if not line.strip() or _OTHER_LINE.match(line):
            continue
        where = f"{name}, line {number}"
        if not (found := _SPAN_LINE.fullmatch(line.rstrip(" "))):
            raise InputError(f"{where}: {line[:60]!r} is not a brat annotation.")
        offsets = list(map(int, re.findall(r"\d+", found[2])))
        fragments = list(zip(offsets[::2], offsets[1::2], strict=True))
        if any(start >= end for start, end in fragments):
            raise InputError(f"{where}: the span {found[2]} does not end after it starts.")
        if text is not None:
            _check(fragments, found[3], text, where)
        extent = min(offsets), max(offsets)
        spans.setdefault(extent, Span(*extent, found[1]))
    return tuple(spans.values())


def _check(fragments: list[tuple[int, int]], surface: str | None, text: str, where: str) -> None:
    if (end := max(end for _, end in fragments)) > len(text):
        raise InputError(
            f"{where}: the offset {end} lies outside the text, which has {len(text)} characters."
        )
    written = " ".join(text[start:end] for start, end in fragments)
    if surface is not None and written.split() != surface.split():
        advice = " The text has Windows line ends: were they changed after it was annotated?" * ("\r" in text)
        raise InputError(
            f"{where}: the annotation says {surface!r}, but the text there is {written!r}.{advice}"
        )
