"""From scored spans, which may overlap, to the mentions that stand."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kpipe.extraction.spans import Spans
from kpipe.scienceie.data.analysis import Analysis
from kpipe.scienceie.data.brat import Span
from kpipe.text.arrays import Bools, Floats, Ints

_NESTED_ABOVE = 0.4


class PredictedSpans(NamedTuple):
    """Mentions, counted in tokens, with each one's type and score."""

    spans: Spans
    types: list[str]
    scores: Floats
    rows: Ints  # their places among the spans that they were chosen from

    def in_characters(self, analysis: Analysis) -> list[tuple[Span, ...]]:
        """The mentions of each analysed text, with the scores as their weights."""
        mentions = zip(analysis.offsets(self.spans), self.types, self.scores.tolist(), strict=True)
        spans = [Span(start, end, type_name, score) for (start, end), type_name, score in mentions]
        return analysis.group_by_text(self.spans, spans)


def decode(
    spans: Spans, scores: Floats, type_scores: Floats, types: Sequence[str], threshold: float
) -> PredictedSpans:
    """The spans that `suppress_overlaps` keeps, each with its likeliest type.

    Args:
        spans: The spans to choose from, in order.
        scores: How likely each is to be a mention.
        type_scores: A row for each span, and a column for each of the `types`.
        types: The types' names.
        threshold: A mention scores above this.
    """
    rows = np.flatnonzero(suppress_overlaps(spans, scores, threshold))
    chosen = Spans(spans.first[rows], spans.stop[rows])
    return PredictedSpans(chosen, [types[i] for i in type_scores[rows].argmax(1)], scores[rows], rows)


def suppress_overlaps(spans: Spans, scores: Floats, threshold: float) -> Bools:
    """Which spans score above the threshold and overlap no better one that stays. Likely spans may nest."""
    is_kept = np.zeros(len(scores), np.bool_)
    kept_at_token: dict[int, list[tuple[int, int]]] = {}
    best_first = np.argsort(-scores, kind="stable")
    for i in best_first[scores[best_first] > threshold].tolist():
        span = int(spans.first[i]), int(spans.stop[i])
        overlapping = [other for token in range(*span) for other in kept_at_token.get(token, ())]
        may_nest = scores[i] > _NESTED_ABOVE
        if all(may_nest and is_nested(span, other) for other in overlapping):
            is_kept[i] = True
            for token in range(*span):
                kept_at_token.setdefault(token, []).append(span)
    return is_kept


def is_nested(span: tuple[int, int], other: tuple[int, int]) -> bool:
    """Whether either of two spans, each a start and a stop, lies wholly within the other.

    >>> is_nested((0, 3), (1, 3)), is_nested((0, 2), (1, 3))
    (True, False)
    """
    (start, stop), (other_start, other_stop) = span, other
    return (start <= other_start and other_stop <= stop) or (other_start <= start and stop <= other_stop)
