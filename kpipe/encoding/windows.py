"""Words as windows of word pieces, ready for an encoder. Importing this loads no torch."""

from dataclasses import dataclass

import numpy as np
from tokenizers import Tokenizer

from kpipe.text.arrays import Ints, bounds_of, ranges, row_of_each
from kpipe.text.pieces import Pieces
from kpipe.text.windows import cut_windows
from kpipe.text.words import Words


@dataclass(frozen=True)
class Windows:
    """Windows of word pieces, with their special tokens: a ragged array, ready for the network.

    `word_ids` is the word that each piece is part of, or -1 for a special token.
    """

    ids: Ints
    word_ids: Ints
    bounds: Ints
    n_words: int

    @property
    def pieces(self) -> Pieces:
        """The pieces of each word."""
        in_word = self.word_ids >= 0
        return Pieces(self.ids[in_word], np.searchsorted(self.word_ids[in_word], np.arange(self.n_words + 1)))


@dataclass(frozen=True)
class WindowReader:
    """Turns words into windows. It holds no weights, so another process can run it."""

    tokenizer: Tokenizer
    window_pieces: int

    def __call__(self, words: Words) -> Windows:
        example = self.tokenizer.encode("a")
        n_before = example.special_tokens_mask.index(0)
        specials = np.array(example.ids)[np.flatnonzero(example.special_tokens_mask)]
        pieces = Pieces.of_words(words, self.tokenizer)
        cuts = cut_windows(words, self.window_pieces - len(specials), pieces.counts)
        lengths = np.diff(pieces.bounds[cuts])
        bounds = bounds_of(lengths + len(specials))
        word_ids, ids = np.full((2, bounds[-1]), -1)
        inside = ranges(bounds[:-1] + n_before, lengths)
        ids[inside], word_ids[inside] = pieces.ids, row_of_each(pieces.bounds)
        ids[word_ids < 0] = np.tile(specials, len(lengths))
        return Windows(ids, word_ids, bounds, len(words))
