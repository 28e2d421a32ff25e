"""Mentions that overlap: which lie inside which, and which of them become labels.

Every function takes spans in order of their starts, counted in words or in characters.
"""

import numpy as np

from kpipe.extraction.spans import Spans
from kpipe.text.arrays import Bools, Floats, Ints, ranges


def nested_pairs(spans: Spans) -> tuple[Ints, Ints]:
    """The numbers of every two spans of which the first, `outer`, holds the second, `inner`."""
    outer, inner = _starting_within(spans)
    is_inside = (spans.stop[inner] <= spans.stop[outer]) & (inner != outer)
    return outer[is_inside], inner[is_inside]


def choose_labels(spans: Spans, phrase_ids: Ints, scores: Floats) -> Bools:
    """Which mentions become labels, so that no two overlap. Each argument has a value for each mention.

    The better score wins. But a phrase that also stands alone gives way where it is part of a longer
    one: "network" is labelled where it is alone, and "neural network" stays whole.
    """
    is_nested = np.zeros(len(scores), np.bool_)
    is_nested[nested_pairs(spans)[1]] = True
    gives_way = is_nested & np.isin(phrase_ids, phrase_ids[~is_nested])
    best_first = np.lexsort((spans.first - spans.stop, -scores, gives_way))

    is_label, taken = np.zeros(len(scores), np.bool_), bytearray(int(spans.stop.max(initial=0)))
    places = zip(spans.first[best_first].tolist(), spans.stop[best_first].tolist(), strict=True)
    for mention, (first, stop) in zip(best_first.tolist(), places, strict=True):
        if 1 not in taken[first:stop]:
            taken[first:stop] = b"\1" * (stop - first)
            is_label[mention] = True
    return is_label


def is_outdone(spans: Spans, scores: Floats) -> Bools:
    """Which mentions lie inside a better one, or run across the edge of one that does not."""
    outer, inner = nested_pairs(spans)
    outdone = np.zeros(len(scores), np.bool_)
    outdone[inner[scores[outer] >= scores[inner]]] = True
    rest = np.flatnonzero(~outdone)
    first, stop = spans.take(rest)
    earlier, later = _starting_within(spans.take(rest))
    crosses = (first[later] > first[earlier]) & (stop[later] > stop[earlier])
    earlier, later = rest[earlier[crosses]], rest[later[crosses]]
    outdone[np.where(scores[earlier] >= scores[later], later, earlier)] = True
    return outdone


def _starting_within(spans: Spans) -> tuple[Ints, Ints]:
    """Each span, paired with every span that starts within it."""
    low, high = np.searchsorted(spans.first, spans)
    return np.repeat(np.arange(len(low)), high - low), ranges(low, high - low)
