"""Words as the word pieces of an encoder's vocabulary."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import regex
from tokenizers import Tokenizer

from kpipe.languages.language import UNSPACED_LETTER
from kpipe.text.arrays import Floats, Ints, bounds_of, ranges, row_sums
from kpipe.text.inflections import unbroken
from kpipe.text.words import Words

MAX_PIECES = 16  # a longer word, such as an address or a gene sequence, is read by its start
# SentencePiece puts this before every word, but never saw it between two of Chinese or Japanese.
_SPACE_PIECE = "▁"
_UNSPACED = regex.compile(rf"{UNSPACED_LETTER}|[\u3000-\u303f\uff00-\uff65]")


@dataclass(frozen=True)
class Pieces:
    """Piece ids, as a ragged array with a row of at least one piece for each word."""

    ids: Ints
    bounds: Ints

    @classmethod
    def of_forms(cls, forms: list[str], tokenizer: Tokenizer) -> "Pieces":
        """A row for each spelling, as it is cut after a space."""
        return cls._of([f" {form}" for form in forms], tokenizer)

    @classmethod
    def _of(cls, spellings: list[str], tokenizer: Tokenizer) -> "Pieces":
        encodings = tokenizer.encode_batch_fast(spellings, add_special_tokens=False)
        blank = tokenizer.encode(" _", add_special_tokens=False).ids
        rows = [encoding.ids[:MAX_PIECES] or blank for encoding in encodings]
        if (space := tokenizer.token_to_id(_SPACE_PIECE)) is not None:
            for spelling, row in zip(spellings, rows, strict=True):
                if row[0] == space and len(row) > 1 and _UNSPACED.search(spelling):
                    del row[0]
        return cls(np.fromiter(chain.from_iterable(rows), np.int64), bounds_of(list(map(len, rows))))

    @classmethod
    def of_words(cls, words: Words, tokenizer: Tokenizer) -> "Pieces":
        """Byte-level vocabularies have other pieces for a word with a space before it."""
        keys, rows = np.unique(2 * words.form_ids + words.is_glued, return_inverse=True)
        spellings = [("" if key % 2 else " ") + unbroken(words.forms[key // 2]) for key in keys.tolist()]
        return cls._of(spellings, tokenizer).take(rows)

    @property
    def counts(self) -> Ints:
        """How many pieces each word has."""
        return np.diff(self.bounds)

    def take(self, rows: Ints) -> "Pieces":
        """The pieces of these words, in this order."""
        counts = self.bounds[rows + 1] - self.bounds[rows]
        return Pieces(self.ids[ranges(self.bounds[rows], counts)], bounds_of(counts))

    def mean(self, of_pieces: Floats) -> Floats:
        """For each word, the mean of its pieces' rows in a table with a row for each piece id."""
        sums = row_sums(of_pieces.take(self.ids, axis=0).astype(np.float32, copy=False), self.bounds)
        sums /= self.counts.astype(np.float32)[:, None]
        return sums
