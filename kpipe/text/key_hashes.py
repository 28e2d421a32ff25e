"""Keys as 64-bit numbers, so that words and phrases are grouped without building a string for each.

The hash of a key with the parts p0, p1, … is hash(p0) + hash(p1) B + hash(p2) B² + …, modulo 2⁶⁴. So that of
any run of words follows from running sums, and "multi-agent" has the hash of "multi agent". Python's
`hash` differs between processes: these numbers are for comparing, never for storing.
"""

import struct
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kpipe.languages import Language
from kpipe.text.arrays import Ints, bounds_of
from kpipe.text.inflections import REMEMBERED_FORMS, word_key

Hashes = NDArray[np.uint64]

_MODULUS = 2**64  # at which numpy's unsigned numbers wrap around
_BASE = 0x9E3779B97F4A7C15  # odd, so that it has an inverse
_INVERSE = pow(_BASE, -1, _MODULUS)


class KeyHashes(NamedTuple):
    """For each word, the hash of its key, and how many parts with spaces between that key has."""

    hashes: Hashes
    n_parts: Ints

    @classmethod
    def of(cls, forms: list[str], form_ids: Ints, language: Language) -> "KeyHashes":
        """Those of the words that have these `form_ids`."""
        of_forms = np.frombuffer(b"".join(map(_packed_hash(language), forms)), np.uint64).reshape(-1, 2)
        return cls(of_forms[form_ids, 0], of_forms[form_ids, 1].astype(np.int64))

    def of_runs(self, first: Ints, stop: Ints) -> Hashes:
        """The hash of the joined keys of each run of words."""
        places = bounds_of(self.n_parts)
        sums = np.zeros(len(places), np.uint64)
        np.cumsum(self.hashes * _powers(_BASE, places)[:-1], out=sums[1:])
        hashes: Hashes = (sums[stop] - sums[first]) * _powers(_INVERSE, places)[first]
        return hashes


def _powers(base: int, rising_exponents: Ints) -> Hashes:
    factors = np.full(rising_exponents[-1] + 1, base, np.uint64)
    factors[0] = 1
    return np.cumprod(factors, dtype=np.uint64)[rising_exponents]


@cache
def _packed_hash(language: Language) -> Callable[[str], bytes]:
    key = word_key(language)

    @lru_cache(REMEMBERED_FORMS)
    def packed(form: str) -> bytes:
        parts, total = key(form).split(), 0
        for part in reversed(parts):
            total = (total * _BASE + hash(part)) % _MODULUS
        return struct.pack("QQ", total, len(parts))

    return packed
