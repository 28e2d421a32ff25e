"""Any choice of texts, from any `Examples`, as the tensors of one training step."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kpipe.extraction.features import Place
from kpipe.fitting.examples import Examples
from kpipe.text.arrays import Bools, Floats, Ints, bounds_of, row_of_each


class Document(NamedTuple):
    """One text's share of its `Examples`.

    Attributes:
        table: The features of each candidate phrase.
        remembered: The features from a collection's memory, if there is one.
        targets: For each, 1 if it is gold and 0 if not.
        costs: For each, the weight of its loss.
        context_inputs: A row for each word.
        piece_ids: The words' pieces, end to end.
        piece_counts: How many each word has.
        places: Those of its phrases, and last the whole text. In them, -1 stands for no word.
        teaches_spelling: False for a text of a set so small that the probe would learn its words by heart.
    """

    table: Floats
    remembered: Floats
    targets: Floats
    costs: Floats
    context_inputs: Floats
    piece_ids: Ints
    piece_counts: Ints
    places: list[Place]
    teaches_spelling: bool = True


class Pooling(NamedTuple):
    """A `Place` in torch."""

    rows: Tensor
    offsets: Tensor
    shares: Tensor

    def mean(self, values: Tensor) -> Tensor:
        """As `Place.mean`. The row after the last of the `values` is zero."""
        padded = functional.pad(values, (0, 0, 0, 1))
        return functional.embedding_bag(
            self.rows, padded, self.offsets, mode="sum", per_sample_weights=self.shares
        )


class Batch:
    """Documents end to end.

    Attributes:
        piece_ids: The distinct pieces.
        words: From those pieces to the words.
        places: From the words to each place of the phrases.
        texts: From the words to the documents.
    """

    def __init__(self, documents: Sequence[Document]) -> None:
        tables, remembered, targets, costs, inputs, piece_ids, piece_counts, places, teaches = zip(
            *documents, strict=True
        )
        self.table, self.targets, self.context_inputs = (
            _joined(each).float() for each in (tables, targets, inputs)
        )
        self.remembered, self.costs = _joined(remembered), _joined(costs)
        word_bounds = bounds_of(list(map(len, inputs)))
        self.text_of_word = torch.from_numpy(row_of_each(word_bounds))
        self.teaches_spelling = torch.tensor(teaches)[self.text_of_word, None]
        self.text_of_phrase = torch.from_numpy(row_of_each(bounds_of(list(map(len, tables)))))
        self.piece_ids, rows = _joined(piece_ids).unique(return_inverse=True)
        counts = _joined(piece_counts)
        self.words = Pooling(rows, counts.cumsum(0) - counts, (1 / counts).repeat_interleave(counts))
        *self.places, self.texts = (_pooling(each, word_bounds) for each in zip(*places, strict=True))


def documents_of(examples: Sequence[Examples], cut_cost: float = 0) -> list[Document]:
    """A document for each text, in order. Taking a piece of a gold term for one costs `cut_cost` more."""
    return [_document(chunk, text, cut_cost) for chunk in examples for text in range(len(chunk.gold))]


def _document(chunk: Examples, text: int, cut_cost: float) -> Document:
    features, pieces = chunk.features, chunk.pieces
    words, phrases = (
        slice(*bounds[text : text + 2]) for bounds in (features.phrases.words.bounds, chunk.phrase_bounds)
    )

    def own(place: Place, rows: slice) -> Place:
        entries = slice(place.bounds[rows.start], place.bounds[rows.stop])
        is_no_word = place.words[entries] == len(features.phrases.words)
        own_words = np.where(is_no_word, -1, place.words[entries] - words.start)
        return Place(own_words, place.shares[entries], place.bounds[rows.start : rows.stop + 1])

    return Document(
        table=chunk.table[phrases],
        remembered=(chunk.table[:, :0] if chunk.remembered is None else chunk.remembered)[phrases],
        targets=chunk.is_gold[phrases].astype(np.float32),
        costs=1 + cut_cost * chunk.cut_shares[phrases],
        context_inputs=chunk.context_inputs[words],
        piece_ids=pieces.ids[pieces.bounds[words.start] : pieces.bounds[words.stop]],
        piece_counts=np.diff(pieces.bounds[words.start : words.stop + 1]),
        places=[
            *(own(place, phrases) for place in features.places),
            own(features.texts, slice(text, text + 1)),
        ],
    )


def _pooling(places: Sequence[Place], word_bounds: Ints) -> Pooling:
    words = np.concatenate([place.words for place in places])
    origins = np.repeat(word_bounds[:-1], [len(place.words) for place in places])
    offsets = bounds_of(np.concatenate([place.bounds[1:] - place.bounds[:-1] for place in places]))[:-1]
    rows = np.where(words < 0, word_bounds[-1], words + origins)
    return Pooling(
        torch.from_numpy(rows), torch.from_numpy(offsets), _joined([place.shares for place in places])
    )


def _joined(arrays: Sequence[Floats | Ints | Bools]) -> Tensor:
    return torch.from_numpy(np.concatenate(arrays))
