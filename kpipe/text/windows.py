"""Cutting long texts into windows, and gathering windows into batches."""

from collections.abc import Iterable, Iterator

import numpy as np

from kpipe.text.arrays import Ints, bounds_of
from kpipe.text.words import Words


def cut_windows(words: Words, limit: int, costs: Ints | None = None) -> Ints:
    """The bounds of windows that cover every word, each within one text and `limit` in cost.

    A word costs 1 unless `costs` says otherwise. A text's windows are of about the same size, and
    end with a sentence where one ends near enough.
    """
    spent = np.arange(len(words) + 1) if costs is None else bounds_of(costs)
    cuts = words.bounds.tolist()
    for text in np.flatnonzero(np.diff(spent[words.bounds]) > limit):
        start, stop = words.bounds[text : text + 2]
        while (left := spent[stop] - spent[start]) > limit:
            even = spent[start] + left / np.ceil(left / limit)
            # In integers: with floats to look up, numpy would convert all of `spent` for each window.
            reach = np.array([spent[start] + limit / 3, even, spent[start] + limit]).astype(spent.dtype)
            low, best, high = np.maximum(np.searchsorted(spent, reach, "right") - 1, start + 1)
            sentences = low + np.flatnonzero(words.opens_sentence[low : high + 1])
            start = sentences[np.abs(sentences - best).argmin()] if len(sentences) else best
            cuts.append(start)
    return np.unique(cuts)


def length_batches(lengths: Ints, budget: int) -> list[Ints]:
    """Indices in batches of like length, longest first, each within `budget` even if padded."""
    order = np.argsort(-lengths, kind="stable")
    batches: list[Ints] = []
    while len(order):
        size = max(1, budget // max(1, int(lengths[order[0]])))
        batches.append(order[:size])
        order = order[size:]
    return batches


def chunk_texts(texts: Iterable[str], characters: int) -> Iterator[list[str]]:
    """Consecutive texts in lists of about so many characters, which bounds the memory in use."""
    chunk: list[str] = []
    size = 0
    for text in texts:
        chunk.append(text)
        size += len(text) + 1
        if size >= characters:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
