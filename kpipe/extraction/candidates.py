"""The runs of words that could be keyphrases. They are generous, and overlap: the scorer chooses."""

from dataclasses import dataclass

import numpy as np

from kpipe.extraction.spans import MAX_RUN_WORDS, Spans, is_longer_than_a_letter, subspans
from kpipe.extraction.symbols import Symbols
from kpipe.text.arrays import Bools, Ints
from kpipe.text.words import Words

_MAX_PART_WORDS = 5
_MAX_WORDS = MAX_RUN_WORDS + 3  # with a number or the rest of a title


@dataclass(frozen=True)
class Candidates:
    """The mentions that a batch of texts offers.

    Attributes:
        spans: The mentions, by their first words and then by length.
        is_chunk: Which are whole noun phrases.
        is_name: Which are names of several words.
        is_compound: Which join or extend noun phrases, as "freedom of speech" does.
        is_marked: Which the text itself marks as terms, by an acronym after them or by quotation marks.
    """

    words: Words
    symbols: Symbols
    spans: Spans
    is_chunk: Bools
    is_name: Bools
    is_compound: Bools
    is_marked: Bools


def noun_phrases(words: Words, classes: Ints) -> Spans:
    """The whole noun phrases alone, which never overlap. `classes` are places in `WORD_CLASSES`."""
    chunks = Spans(*Symbols(words, classes).find(words.language.grammar.chunk))
    return chunks.take(is_longer_than_a_letter(words, chunks))


def find_candidates(words: Words, classes: Ints, listed: Spans | None = None) -> Candidates:
    """Noun phrases, their parts, the names and terms that join several of them, and any `listed` spans."""
    grammar, symbols = words.language.grammar, Symbols(words, classes)
    kinds = [
        symbols.find(grammar.chunk),
        np.hstack([symbols.find(pattern, overlapped=True) for pattern in grammar.name]),
        np.hstack([symbols.find(pattern, overlapped=True) for pattern in grammar.compound]),
        np.hstack([words.long_forms, symbols.find(grammar.quoted)]),
        np.stack(_parts(words, symbols)),
        np.stack(listed) if listed else np.zeros((2, 0), np.int64),
    ]
    found = Spans(*np.hstack(kinds))
    kind_of_found = np.repeat(np.arange(len(kinds)), [kind.shape[1] for kind in kinds])
    fits = (found.lengths <= _MAX_WORDS) & is_longer_than_a_letter(words, found)
    fits |= kind_of_found == len(kinds) - 1
    found, kind_of_found = found.take(fits), kind_of_found[fits]
    _, distinct, rows = np.unique(
        found.first * (found.lengths.max(initial=0) + 1) + found.lengths,
        return_index=True,
        return_inverse=True,
    )
    is_kind = np.zeros((len(kinds), len(distinct)), np.bool_)
    is_kind[kind_of_found, rows] = True
    return Candidates(words, symbols, found.take(distinct), *is_kind[:-2])


def _parts(words: Words, symbols: Symbols) -> Spans:
    """No part loses the number that belongs to it, and none is a lone word out of a longer name."""
    grammar = words.language.grammar
    parts = subspans(Spans(*symbols.find(grammar.run)), _MAX_PART_WORDS)
    first, last = parts.first, parts.stop - 1
    in_name = symbols.are("PT")
    goes_on_name = in_name & np.roll(in_name, 1) & ~words.opens_block
    is_bound = symbols.are("+&") | np.roll(symbols.are("T&"), 1) & ~words.opens_block
    cuts_name = goes_on_name[first] | np.roll(goes_on_name, -1)[last]
    return parts.take(
        symbols.are(grammar.part_starts)[first]
        & symbols.are(grammar.part_ends)[last]
        & ~is_bound[first]
        & ~np.roll(is_bound, -1)[last]
        & ~(cuts_name & (first == last) & ~words.is_acronym[first])
    )
