"""From scored spans, which may overlap, to the mentions that stand."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kpipe.extraction.candidates import Spans
from kpipe.text.arrays import Bools, Floats, Ints

_NESTED_ABOVE = 0.4


class Found(NamedTuple):
    spans: Spans
    types: list[str]
    scores: Floats
    rows: Ints  # of the spans that they were chosen from


def decode(spans: Spans, scores: Floats, kinds: Floats, types: Sequence[str], threshold: float) -> Found:
    """`kinds` has a column for each of the `types`; a mention takes the likeliest."""
    rows = np.flatnonzero(without_rivals(spans, scores, threshold))
    chosen = Spans(spans.first[rows], spans.stop[rows])
    return Found(chosen, [types[i] for i in kinds[rows].argmax(1)], scores[rows], rows)


def without_rivals(spans: Spans, scores: Floats, threshold: float) -> Bools:
    """The spans above the threshold, less those that overlap a better one, unless nested and likely."""
    kept = np.zeros(len(scores), np.bool_)
    covering: dict[int, list[tuple[int, int]]] = {}
    for i in np.argsort(-scores, kind="stable")[: (scores > threshold).sum()].tolist():
        first, stop = int(spans.first[i]), int(spans.stop[i])
        rivals = [rival for word in range(first, stop) for rival in covering.get(word, ())]
        if all(scores[i] > _NESTED_ABOVE and (a - first) * (b - stop) <= 0 for a, b in rivals):
            kept[i] = True
            for word in range(first, stop):
                covering.setdefault(word, []).append((first, stop))
    return kept
