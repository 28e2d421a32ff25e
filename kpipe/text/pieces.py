"""Words as the word pieces of an encoder's vocabulary."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import regex
from tokenizers import Tokenizer
from tokenizers.models import WordPiece
from tokenizers.pre_tokenizers import BertPreTokenizer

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
        blank = tokenizer.encode(" _", add_special_tokens=False).ids
        rows = [ids[:MAX_PIECES] or blank for ids in _encoded(spellings, tokenizer)]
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


def _encoded(spellings: list[str], tokenizer: Tokenizer) -> Iterator[list[int]]:
    """Each one's ids. To BERT's tokenizers most words are one piece, which is far quicker to look up."""
    whole: list[int | None] = [None] * len(spellings)
    if isinstance(tokenizer.model, WordPiece) and isinstance(tokenizer.pre_tokenizer, BertPreTokenizer):
        whole = [
            tokenizer.token_to_id(word) if word.isascii() and word.isalpha() and word.islower() else None
            for word in map(str.lstrip, spellings)
        ]
    others = [spelling for spelling, piece in zip(spellings, whole, strict=True) if piece is None]
    encodings = iter(tokenizer.encode_batch_fast(others, add_special_tokens=False))
    for piece in whole:
        yield next(encodings).ids if piece is None else [piece]
