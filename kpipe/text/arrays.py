"""Array types, and arithmetic on ragged rows.

A ragged array is a flat array with `bounds`: row i is `flat[bounds[i] : bounds[i + 1]]`.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.floating]
Ints = NDArray[np.integer]

_SHORT_ROW = 3


def bounds_of(lengths: ArrayLike) -> Ints:
    """The bounds of rows with these lengths."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def row_of_each(bounds: Ints) -> Ints:
    """For each element, the row that it is in."""
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`start, start + 1, …` for each start and length, end to end."""
    bounds = bounds_of(lengths)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)


def range_sums(values: Floats | Ints | Bools, starts: Ints, stops: Ints) -> Floats:
    """`values[start:stop].sum()` for each range."""
    lengths = stops - starts
    rows = row_of_each(bounds_of(lengths))
    return sums_by(rows, values[ranges(starts, lengths)], len(starts))


def sums_by(rows: Ints, values: Floats | Ints | Bools, n_rows: int) -> Floats:
    """For each row, the sum of the values that are in it."""
    return np.bincount(rows, values, n_rows).astype(np.float64, copy=False)


def row_sums(values: Floats, bounds: Ints) -> Floats:
    """The sum of each row of a ragged array of vectors. No row may be empty.

    numpy's `reduceat` is slow for each row, so it gets only the long ones.
    """
    starts, lengths = bounds[:-1], np.diff(bounds)
    sums = values[starts]
    for place in range(1, min(_SHORT_ROW, lengths.max(initial=0))):
        longer = np.flatnonzero(lengths > place)
        sums[longer] += values[starts[longer] + place]
    long = np.flatnonzero(lengths > _SHORT_ROW)
    sums[long] = np.add.reduceat(values[ranges(starts[long], lengths[long])], bounds_of(lengths[long])[:-1])
    return sums
