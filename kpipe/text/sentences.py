"""Where sentences begin, by the sentencex splitter."""

import numpy as np
import sentencex

from kpipe.text.arrays import Ints
from kpipe.text.words import Words


def sentence_openers(words: Words) -> Ints:
    """The numbers of the words that begin a sentence or a block, in no order.

    This is slower and more careful than `Words.opens_sentence`, and decides the rows of a corpus.
    """
    openers = [np.flatnonzero(words.opens_block)]
    for text, start, stop in zip(words.texts, words.bounds, words.bounds[1:], strict=False):
        sentences = sentencex.get_sentence_boundaries(words.language.code, text)
        found = start + np.searchsorted(words.starts[start:stop], [each["start_index"] for each in sentences])
        openers.append(found[found < stop])
    return np.concatenate(openers)
