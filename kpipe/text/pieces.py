"""Words as the word pieces of an encoder's vocabulary."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from tokenizers import Tokenizer

from kpipe.arrays import Ints, bounds_of, ranges
from kpipe.text.words import Words

MAX_PIECES = 16  # a longer word, such as an address or a gene sequence, is read by its start


@dataclass(frozen=True)
class Pieces:
    """Piece ids, as a ragged array with a row of at least one piece for each word."""

    ids: Ints
    bounds: Ints

    @classmethod
    def of_forms(cls, forms: list[str], tokenizer: Tokenizer) -> "Pieces":
        # Byte-level vocabularies mark the start of a word by the space before it.
        spaced = [f" {form}" for form in forms]
        encodings = tokenizer.encode_batch_fast(spaced, add_special_tokens=False)
        blank = tokenizer.encode(" _", add_special_tokens=False).ids
        rows = [encoding.ids[:MAX_PIECES] or blank for encoding in encodings]
        return cls(np.fromiter(chain.from_iterable(rows), np.int64), bounds_of(list(map(len, rows))))

    @classmethod
    def of_words(cls, words: Words, tokenizer: Tokenizer) -> "Pieces":
        return cls.of_forms(words.forms, tokenizer).take(words.form_ids)

    @property
    def counts(self) -> Ints:
        return np.diff(self.bounds)

    def take(self, rows: Ints) -> "Pieces":
        counts = self.bounds[rows + 1] - self.bounds[rows]
        return Pieces(self.ids[ranges(self.bounds[rows], counts)], bounds_of(counts))
