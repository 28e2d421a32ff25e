"""Splitting texts into words, held as flat arrays so that later steps need no loop over them."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count

import numpy as np
import regex

from kpipe.languages import ENGLISH, Language
from kpipe.languages.language import UNSPACED_LETTER
from kpipe.text.acronyms import MAX_LONG_FORM_WORDS, long_form_length
from kpipe.text.arrays import Bools, Ints, bounds_of, row_of_each
from kpipe.text.inflections import word_key
from kpipe.text.key_hashes import KeyHashes
from kpipe.text.traits import Traits

_BREAK = re.compile("[\t\n\v\f\r\x85\u2028\u2029]\\s*")
_UNSPACED = regex.compile(UNSPACED_LETTER)
_FULL_LINE = range(30, 130)  # characters in a line of wrapped text
_HEADING_WORDS = 3
_HEADING_SHARE = 0.9


@dataclass(frozen=True)
class Words:
    """The words of a batch of texts, end to end. Hyphenated words are kept whole.

    Whatever depends only on a word's spelling is worked out once for each of the `forms`, and
    spread over the words by `form_ids`.

    Attributes:
        language: Whose rules split them.
        texts: The texts.
        forms: The distinct spellings.
        form_ids: For each word, its place in `forms`.
        starts: Each word's first character in its text.
        ends: The character after its last.
        bounds: Where each text's words start, and last their number.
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
        # Gap, word, gap, …, word, gap. By default `regex` would let go of Python's lock for each word.
        parts = [(word or language.word).split(text, concurrent=False) for text in texts]
        if language.segment:
            parts = [_segmented(part, language.segment) for part in parts]
        bounds = bounds_of([len(part) // 2 for part in parts])
        pairs = list(chain.from_iterable(part[:-1] for part in parts))
        offsets = bounds_of(np.fromiter(map(len, pairs), np.int64, len(pairs)))
        origins = np.repeat(offsets[2 * bounds[:-1]], np.diff(bounds))
        spellings = pairs[1::2]
        ids: dict[str, int] = defaultdict(count().__next__)  # a new spelling gets the next number
        form_ids = np.fromiter(map(ids.__getitem__, spellings), np.int64, len(spellings))
        return cls(
            language, texts, list(ids), form_ids, offsets[1::2] - origins, offsets[2::2] - origins, bounds
        )

    def __len__(self) -> int:
        return len(self.form_ids)

    def after(self, n_characters: Sequence[int]) -> tuple["Words", Bools]:
        """These words without so many first characters of each text, and which of them remain."""
        cuts = np.array(n_characters, np.int64)[self.text_ids]
        remain = self.starts >= cuts
        rest = replace(
            self,
            texts=[text[cut:] for text, cut in zip(self.texts, n_characters, strict=True)],
            form_ids=self.form_ids[remain],
            starts=(self.starts - cuts)[remain],
            ends=(self.ends - cuts)[remain],
            bounds=bounds_of(remain)[self.bounds],
        )
        return rest, remain

    def spread(self, of_forms: Sequence[str]) -> list[str]:
        """One string for each form, as one for each word."""
        return list(map(of_forms.__getitem__, self.form_ids.tolist()))

    def where(self, test: Callable[[str], object]) -> Bools:
        """Which words pass a test of their spelling."""
        passed = np.fromiter(map(test, self.forms), np.bool_, len(self.forms))
        return passed[self.form_ids]

    @cached_property
    def traits(self) -> Traits:
        """What each word's spelling says of it."""
        return Traits.of(self.forms, self.form_ids, self.language)

    @property
    def is_content(self) -> Bools:
        """Which words may be part of a phrase."""
        return self.traits.is_content

    @cached_property
    def keys(self) -> list[str]:
        """For each form, what it shares with its other spellings: see `word_key`."""
        return list(map(word_key(self.language), self.forms))

    @cached_property
    def key_hashes(self) -> KeyHashes:
        """Each word's key, as a number."""
        return KeyHashes.of(self.forms, self.form_ids, self.language)

    @cached_property
    def spellings(self) -> list[str]:
        """Each word as it is written."""
        return self.spread(self.forms)

    @cached_property
    def text_ids(self) -> Ints:
        """The number of each word's text."""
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

        A single line break is no such start where it only wraps the text: see `_is_wrapped`.
        """
        opens: Bools = self.positions == 0
        for text, origin, stop in zip(self.texts, self.bounds, self.bounds[1:], strict=False):
            if not text.isprintable():
                offsets = [gap.end() for gap in _BREAK.finditer(text) if not _is_wrapped(gap)]
                found = origin + np.searchsorted(self.starts[origin:stop], offsets)
                opens[found[found < stop]] = True
        return opens

    @cached_property
    def opens_sentence(self) -> Bools:
        """Which words start a sentence, by a quick rule."""
        after_stop, after_abbreviation = np.roll(self.traits.is_stop, 1), np.roll(self.traits.ends_in_stop, 1)
        return self.opens_block | after_stop | (after_abbreviation & self.is_capitalised & ~self.is_content)

    @property
    def is_capitalised(self) -> Bools:
        """Which words begin with a capital."""
        return self.traits.is_capitalised

    @property
    def is_acronym(self) -> Bools:
        """Which words are written as acronyms."""
        return self.traits.is_acronym

    @cached_property
    def long_forms(self) -> Ints:
        """Where "long form (LF)" defines an acronym: a row of first words, and one of the brackets."""
        found, key = [], word_key(self.language)
        is_defining = self.traits.is_bracket[:-1] & self.is_acronym[1:] & ~self.opens_block[1:]
        for bracket in np.flatnonzero(is_defining).tolist():
            first = bracket
            while bracket - first < MAX_LONG_FORM_WORDS and not self.opens_sentence[first]:
                first -= 1
            *before, _, acronym = (
                key(self.forms[form]) for form in self.form_ids[first : bracket + 2].tolist()
            )
            if n_words := long_form_length(acronym, before, self.is_content[first:bracket].tolist()):
                found.append((bracket - n_words, bracket))
        return np.array(found, np.int64).reshape(-1, 2).T

    @cached_property
    def in_heading(self) -> Bools:
        """Which words are in a sentence of nearly all capitalised words, where capitals mark no names."""
        sentences = np.cumsum(self.opens_sentence)
        n_words = np.bincount(sentences, self.is_content)
        n_capitalised = np.bincount(sentences, self.is_content & self.is_capitalised)
        is_heading: Bools = (n_words >= _HEADING_WORDS) & (n_capitalised >= _HEADING_SHARE * n_words)
        return is_heading[sentences]


def _segmented(parts: list[str], segment: Callable[[str], list[str]]) -> list[str]:
    """Gaps and words in turn, with each run of a script without spaces cut into its words."""
    cut = []
    for gap, run in zip(parts[::2], parts[1::2], strict=False):
        first, *others = segment(run) if _UNSPACED.match(run) else [run]
        cut += [gap, first, *chain.from_iterable(("", word) for word in others)]
    return [*cut, parts[-1]]


def _is_wrapped(gap: re.Match[str]) -> bool:
    """Whether white space is one line break within running text.

    It is if a small letter follows. Before a capital, the line must be a full one of prose that stops in
    the middle of a name, as in "… to New" and "Zealand …", or after a short word such as "of".
    """
    if len(f"{gap[0]}.".splitlines()) != 2:
        return False
    text, start, end = gap.string, gap.start(), gap.end()
    if text[end : end + 1].islower():
        return True
    line = text[max(0, start - _FULL_LINE.stop) : start].rpartition("\n")[2]
    next_line = text[end : end + 2 * _FULL_LINE.stop].partition("\n")[0]
    if len(line) not in _FULL_LINE or len(next_line) > 1.5 * len(line) or not line.split():
        return False
    *earlier, last = line.split()
    is_prose = 2 * sum(map(str.islower, earlier)) > len(earlier)
    return is_prose and last.isalpha() and (last[0].isupper() or len(last) <= 3)
