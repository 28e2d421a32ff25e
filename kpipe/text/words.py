"""Splitting texts into words, held as flat arrays so that later steps need no loop over them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count

import numpy as np
import regex

from kpipe.languages import ENGLISH, Language
from kpipe.text.arrays import Bools, Ints, bounds_of, row_of_each

_BREAK = re.compile("[\t\n\v\f\r\x85\u2028\u2029]\\s*")


@dataclass(frozen=True)
class Words:
    """The words of a batch of texts, end to end. Hyphenated words are kept whole.

    Whatever depends only on a word's spelling is worked out once for each of the `forms`, and
    spread over the words by `form_ids`.
    """

    language: Language
    texts: Sequence[str]
    forms: list[str]
    form_ids: Ints
    starts: Ints
    ends: Ints
    bounds: Ints

    @classmethod
    def split(
        cls, texts: Sequence[str], language: Language = ENGLISH, *, word: regex.Pattern[str] | None = None
    ) -> "Words":
        """Split texts by the language's rules, or by `word`: one group that matches all but white space."""
        parts = [(word or language.word).split(text) for text in texts]  # gap, word, gap, …, word, gap
        bounds = bounds_of([len(part) // 2 for part in parts])
        pairs = list(chain.from_iterable(part[:-1] for part in parts))
        offsets = bounds_of(np.fromiter(map(len, pairs), np.int64, len(pairs)))
        origins = np.repeat(offsets[2 * bounds[:-1]], np.diff(bounds))
        spellings = pairs[1::2]
        ids = dict(zip(dict.fromkeys(spellings), count()))
        form_ids = np.fromiter(map(ids.__getitem__, spellings), np.int64, len(spellings))
        return cls(
            language, texts, list(ids), form_ids, offsets[1::2] - origins, offsets[2::2] - origins, bounds
        )

    def __len__(self) -> int:
        return len(self.form_ids)

    def spread(self, of_forms: Sequence[str]) -> list[str]:
        """One string for each form, as one for each word."""
        return list(map(of_forms.__getitem__, self.form_ids.tolist()))

    def where(self, test: Callable[[str], object]) -> Bools:
        """Which words pass a test of their spelling."""
        passed = np.fromiter(map(bool, map(test, self.forms)), np.bool_, len(self.forms))
        return passed[self.form_ids]

    @cached_property
    def is_content(self) -> Bools:
        """Which words may be part of a phrase."""
        return self.where(self.language.is_content)

    @cached_property
    def spellings(self) -> list[str]:
        return self.spread(self.forms)

    @cached_property
    def text_ids(self) -> Ints:
        return row_of_each(self.bounds)

    @cached_property
    def positions(self) -> Ints:
        """Each word's index in its own text."""
        return np.arange(len(self)) - self.bounds[self.text_ids]

    @cached_property
    def is_glued(self) -> Bools:
        """Which words follow the one before with no space between."""
        glued: Bools = (self.starts == np.roll(self.ends, 1)) & (self.positions > 0)
        return glued

    @cached_property
    def opens_block(self) -> Bools:
        """Which words start a text, paragraph, heading or table cell. No phrase runs into one.

        A line break before a small letter is taken for wrapped text.
        """
        opens: Bools = self.positions == 0
        for text, origin, stop in zip(self.texts, self.bounds, self.bounds[1:], strict=False):
            if not text.isprintable():
                offsets = [gap.end() for gap in _BREAK.finditer(text) if _ends_block(gap)]
                found = origin + np.searchsorted(self.starts[origin:stop], offsets)
                opens[found[found < stop]] = True
        return opens

    @cached_property
    def opens_sentence(self) -> Bools:
        return self.opens_block | np.roll(self.where(self.language.sentence_ends.__contains__), 1)


def _ends_block(gap: re.Match[str]) -> bool:
    n_breaks = len(f"{gap[0]}.".splitlines()) - 1
    return n_breaks != 1 or not gap.string[gap.end() : gap.end() + 1].islower()
