"""Cutting long texts into windows, and gathering windows into batches."""

import math
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import TypeVar

import numpy as np

from kpipe.text.arrays import Ints, bounds_of
from kpipe.text.words import Words

_Text = TypeVar("_Text", bound=Sized)


def cut_windows(words: Words, limit: int, costs: Ints | None = None) -> Ints:
    """The bounds of windows that cover every word, each within one text and `limit` in cost.

    A word costs 1 unless `costs` says otherwise. A text's windows are of about the same size, and
    end with a sentence where one ends near enough.
    """
    spent = np.arange(len(words) + 1) if costs is None else bounds_of(costs)
    bounds = words.bounds.tolist()
    long_texts = np.flatnonzero(np.diff(spent[words.bounds]) > limit).tolist()
    sentences = np.flatnonzero(words.opens_sentence).tolist() if long_texts else []
    # For one value at a time, a memoryview is far quicker than its array.
    cuts = [
        cut
        for text in long_texts
        for cut in _cuts(bounds[text], bounds[text + 1], spent.data, sentences, limit)
    ]
    return np.unique(bounds + cuts)


def _cuts(start: int, stop: int, spent: Sequence[int], sentences: list[int], limit: int) -> Iterator[int]:
    """The cuts within one text. `spent` is the cost up to each word, and `sentences` their first words."""
    while (left := spent[stop] - spent[start]) > limit:
        even = left // math.ceil(left / limit)
        low, best, high = (
            max(bisect_right(spent, spent[start] + cost, start) - 1, start + 1)
            for cost in (limit // 3, even, limit)
        )
        near = sentences[bisect_left(sentences, low) : bisect_right(sentences, high)]
        start = min(near, key=lambda first: abs(first - best), default=best)
        yield start


def length_batches(lengths: Ints, budget: int, max_size: int = sys.maxsize) -> list[Ints]:
    """Indices in batches of like length, longest first, each within `budget` even if padded."""
    order = np.argsort(-lengths, kind="stable")
    batches: list[Ints] = []
    while len(order):
        size = min(max(1, budget // max(1, int(lengths[order[0]]))), max_size)
        batches.append(order[:size])
        order = order[size:]
    return batches


def chunk_texts(
    texts: Iterable[_Text], characters: int, length: Callable[[_Text], int] = len
) -> Iterator[list[_Text]]:
    """Consecutive texts in lists of about so many characters, which bounds the memory in use.

    For texts that come with more, such as their titles, `length` gives the characters of each.
    """
    chunk: list[_Text] = []
    size = 0
    for text in texts:
        chunk.append(text)
        size += length(text) + 1
        if size >= characters:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
