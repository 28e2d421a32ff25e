"""BIO tags: `B-KEY` for the first word of a keyphrase, `I-KEY` for its other words, and `O` for the rest."""

from bisect import bisect_left

import numpy as np
import pyarrow as pa

from kpipe.export.mentions import Mentions
from kpipe.text.arrays import Bools, Ints, bounds_of

TAGS = ("O", "B-KEY", "I-KEY")
OUTSIDE, BEGIN, INSIDE = range(3)


def tag_words(mentions: Mentions, *, are_stored_labels: bool) -> tuple[pa.ListArray, pa.ListArray]:
    """The columns `labels` (1 for a word in a mention, else 0) and `bio_tags` of the mentions' sentences.

    Args:
        mentions: The mentions to mark. No two overlap.
        are_stored_labels: Whether the sentences' `labels` mark just these. That is much faster, since
            words then need finding in the text only where one mention touches the next.
    """
    sentences = mentions.sentences
    stored = sentences["labels"].combine_chunks()
    word_bounds = bounds_of(stored.value_lengths().to_numpy())
    is_labelled = (
        stored.flatten().to_numpy() > 0 if are_stored_labels else np.zeros(word_bounds[-1], np.bool_)
    )
    codes = _tag_runs(is_labelled, word_bounds)

    mention_bounds = np.searchsorted(mentions.rows, np.arange(len(sentences) + 1))
    n_runs = np.diff(np.searchsorted(np.flatnonzero(codes == BEGIN), word_bounds))
    unsettled = np.flatnonzero(n_runs != np.diff(mention_bounds))
    texts, words = (sentences[name].take(unsettled).to_pylist() for name in ("text", "words"))
    start_chars, end_chars = mentions.spans
    for row, text, of_text in zip(unsettled, texts, words, strict=True):
        starts, of_sentence = word_starts(text, of_text), codes[word_bounds[row] : word_bounds[row + 1]]
        for mention in range(mention_bounds[row], mention_bounds[row + 1]):
            first, stop = bisect_left(starts, start_chars[mention]), bisect_left(starts, end_chars[mention])
            of_sentence[first:stop] = INSIDE
            of_sentence[first] = BEGIN

    labels, tags = (codes != OUTSIDE).astype(np.int8), pa.DictionaryArray.from_arrays(codes, TAGS)
    return pa.ListArray.from_arrays(word_bounds, labels), pa.ListArray.from_arrays(word_bounds, tags)


def word_starts(text: str, words: list[str]) -> list[int]:
    """The offset of each of a text's words, which must all be in it, in order.

    >>> word_starts("Wind  farms.", ["Wind", "farms", "."])
    [0, 6, 11]
    """
    starts, end = [], 0
    for word in words:
        start = text.index(word, end)
        starts.append(start)
        end = start + len(word)
    return starts


def _tag_runs(is_labelled: Bools, word_bounds: Ints) -> Ints:
    """Tag each run of labelled words in a sentence as one keyphrase."""
    follows_a_label = np.roll(is_labelled, 1)
    follows_a_label[word_bounds[:-1]] = False
    codes = np.where(is_labelled, INSIDE, OUTSIDE).astype(np.int8)
    codes[is_labelled & ~follows_a_label] = BEGIN
    return codes
