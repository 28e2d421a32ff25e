"""Array types, and arithmetic on ragged rows.

A ragged array is a flat array with `bounds`: row i is `flat[bounds[i] : bounds[i + 1]]`.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.floating]
Ints = NDArray[np.integer]

_SHORT_ROW = 6


def bounds_of(lengths: Sequence[int] | Ints | Bools) -> Ints:
    """The bounds of rows with these lengths."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(np.asarray(lengths, np.int64), out=bounds[1:])
    return bounds


def row_of_each(bounds: Ints) -> Ints:
    """For each element, the row that it is in."""
    return np.arange(len(bounds) - 1).repeat(bounds[1:] - bounds[:-1])


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`start, start + 1, …` for each start and length, end to end."""
    bounds = bounds_of(lengths)
    numbers: Ints = np.arange(bounds[-1]) + (starts - bounds[:-1]).repeat(lengths)
    return numbers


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

    numpy's `reduceat` is slow for each row, so it gets only the long ones. `take` is quicker than indexing.
    """
    starts, lengths = bounds[:-1], np.diff(bounds)
    sums = values.take(starts, axis=0)
    rows = np.flatnonzero((lengths > 1) & (lengths <= _SHORT_ROW))
    for place in range(1, lengths[rows].max(initial=0)):
        rows = rows[lengths[rows] > place]
        sums[rows] = sums.take(rows, axis=0) + values.take(starts[rows] + place, axis=0)
    if len(long := np.flatnonzero(lengths > _SHORT_ROW)):
        of_long_rows = values.take(ranges(starts[long], lengths[long]), axis=0)
        sums[long] = np.add.reduceat(of_long_rows, bounds_of(lengths[long])[:-1])
    return sums
