"""Array types, and arithmetic on ragged rows.

A ragged array is a flat array with `bounds`: row i is `flat[bounds[i] : bounds[i + 1]]`.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.floating]
Ints = NDArray[np.integer]


def bounds_of(lengths: ArrayLike) -> Ints:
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
    return np.bincount(rows, values[ranges(starts, lengths)], len(starts)).astype(np.float64)
