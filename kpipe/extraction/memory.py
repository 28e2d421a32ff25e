"""What a fitted scorer remembers of one collection: counts for each phrase, and for each last word.

Phrases are kept as 64-bit hashes. None can be read back, but anyone can test a guess.
"""

from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kpipe.extraction.phrases import Phrases
from kpipe.text.arrays import Floats

Hashes = NDArray[np.uint64]

# In how many documents a phrase was each of these. The first four count documents with gold, and
# `expected` and `score` add up what the scorer for any encoder gave it.
COUNTS = ("candidate", "expected", "gold", "gold, but no candidate", "seen", "whole", "early", "score")
N_FEATURES = 2 * 9  # for the phrase and for its last word
_PRIOR_GOLD = 1.0  # as if every phrase had been gold once, and was expected to be
_PRIOR_DOCUMENTS = 2.0


class Memory(NamedTuple):
    """A row of `COUNTS` for each of the sorted `hashes`."""

    hashes: Hashes
    counts: Floats

    @classmethod
    def summed(cls, hashes: Hashes, counts: Floats) -> "Memory":
        """From rows in any order, with repeats."""
        distinct, rows = np.unique(hashes, return_inverse=True)
        sums = [np.bincount(rows, column, len(distinct)) for column in counts.T]
        return cls(distinct, np.stack(sums, 1).astype(np.float32))

    @classmethod
    def merged(cls, parts: Iterable["Memory"]) -> "Memory":
        """The sum of one part or more."""
        return cls.summed(*map(np.concatenate, zip(*parts, strict=True)))

    def pruned(self) -> "Memory":
        """Without the many phrases that say nothing: see `is_telling`."""
        kept = is_telling(self.counts)
        return Memory(self.hashes[kept], self.counts[kept])

    def look_up(self, hashes: Hashes) -> Floats:
        """The row of each hash, or zeros."""
        if not len(self.hashes):
            return np.zeros((*hashes.shape, len(COUNTS)), np.float32)
        rows = np.searchsorted(self.hashes, hashes).clip(max=len(self.hashes) - 1)
        found: Floats = np.where((self.hashes[rows] == hashes)[..., None], self.counts[rows], 0)
        return found

    def features(self, phrases: Phrases) -> Floats:
        """A row of `N_FEATURES` for each phrase."""
        return memory_features(self.look_up(phrase_hashes(phrases)))


def phrase_hashes(phrases: Phrases) -> Hashes:
    """A row for each phrase: its own hash, and that of its last word."""
    last_words = (f" {stem.rpartition(' ')[2]}" for stem in phrases.stems)  # the space tells it from a phrase
    return np.stack([hashes_of(phrases.stems), hashes_of(last_words)], 1)


def hashes_of(stems: Iterable[str]) -> Hashes:
    """A hash for each phrase's key."""
    return np.frombuffer(b"".join(blake2b(stem.encode(), digest_size=8).digest() for stem in stems), "<u8")


def is_telling(counts: Floats) -> NDArray[np.bool_]:
    """Which rows are of what was ever gold, or seen in two documents."""
    _, _, gold, gold_only, seen, *_ = np.moveaxis(counts, -1, 0)
    telling: NDArray[np.bool_] = (gold + gold_only > 0.5) | (seen > 1.5)
    return telling


def memory_features(counts: Floats) -> Floats:
    """From `COUNTS` of shape (phrases, 2, counts). A phrase that is not remembered gets zeros.

    The first feature is how much more often it was gold than expected. Then come four rates, and four counts.
    """
    counts = np.maximum(counts, 0) * is_telling(counts)[..., None]
    candidate, expected, gold, gold_only, seen, whole, early, score = np.moveaxis(counts, -1, 0)
    surprise = np.log((gold + _PRIOR_GOLD) / (expected + _PRIOR_GOLD))
    rates = [total / (seen + _PRIOR_DOCUMENTS) for total in (whole, 2 * early, 4 * score)]
    logs = [np.log1p(total) / 2 for total in (candidate, gold, gold_only, seen)]
    columns = np.stack([surprise, 2 * gold / (candidate + _PRIOR_DOCUMENTS), *rates, *logs], -1)
    return columns.reshape(len(counts), N_FEATURES).astype(np.float32)
