"""A user's list of terms, and finding them in any inflection."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from kpipe.extraction.phrases import phrase_keys
from kpipe.extraction.spans import Spans
from kpipe.languages import Language
from kpipe.text.words import Words


class Vocabulary:
    """Terms by their keys. Finding them takes time by the words of a text, however many terms there are.

    Attributes:
        keys: What `Phrases.stems` is for each term.
    """

    def __init__(self, terms: Sequence[str], language: Language) -> None:
        self.keys = frozenset(phrase_keys(terms, language)) - {""}
        self._starts = {key[:end] for key in self.keys for end, mark in enumerate(f"{key} ") if mark == " "}

    def occurs_in(self, key: str) -> bool:
        """Whether a phrase with this key holds one of the terms."""
        parts = key.split()
        runs = (
            parts[first:stop]
            for first, part in enumerate(parts)
            if part in self._starts
            for stop in range(first + 1, len(parts) + 1)
        )
        return any(" ".join(run) in self.keys for run in runs)

    def find(self, words: Words) -> Spans:
        """Every mention of a term, in order."""
        keys, opens_block, found = words.spread(words.keys), [*words.opens_block.tolist(), True], []
        may_start = np.array([key in self._starts for key in words.keys], np.bool_)[words.form_ids]
        for first in np.flatnonzero(may_start).tolist():
            key, stop = keys[first], first + 1
            while key in self._starts:
                if key in self.keys and keys[stop - 1]:
                    found.append((first, stop))
                if opens_block[stop] or stop - first > len(key):  # the latter, in a row of hyphens
                    break
                key, stop = f"{key} {keys[stop]}".rstrip(), stop + 1
        return Spans(*np.array(found, np.int64).reshape(-1, 2).T)


@lru_cache(maxsize=8)
def vocabulary_of(terms: tuple[str, ...], language: Language) -> Vocabulary:
    """A `Vocabulary`, made once for the lists that are in use."""
    return Vocabulary(terms, language)
