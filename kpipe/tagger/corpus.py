"""A labelled corpus as flat arrays, at a few bytes a word, with its split."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from kpipe.corpus.splits import MIN_DOCUMENTS, TEST, TRAIN, VALIDATION
from kpipe.errors import InputError
from kpipe.extraction.features import MIN_WEIGHT
from kpipe.extraction.symbols import word_classes
from kpipe.languages import Language
from kpipe.languages.grammar import WORD_CLASSES
from kpipe.text.arrays import Bools, Floats, Ints, bounds_of, ranges


@dataclass(frozen=True)
class Corpus:
    """The sentences that a tagger learns from.

    Attributes:
        forms: The distinct spellings.
        form_ids: Each word's spelling.
        is_keyword: Whether each word lies in a keyphrase.
        classes: Each word's place in `WORD_CLASSES`.
        log_weights: The logarithm of each word's weight.
        signals: A row for each word, in `SIGNAL_STEPS`.
        bounds: Where each sentence's words start.
        splits: The split of each sentence.
    """

    forms: list[str]
    form_ids: Ints
    is_keyword: Bools
    classes: Ints
    log_weights: Floats
    signals: Ints
    bounds: Ints
    splits: Ints

    @classmethod
    def read(
        cls, files: Iterable[Path], splits: Ints, language: Language, n_signals: int, is_own: Bools
    ) -> "Corpus":
        """Read builds' sentence files.

        Args:
            files: Those files.
            splits: What `split_among` gives for them.
            language: The tagger's.
            n_signals: How many its teacher gave for each word.
            is_own: Which sentences are in that language. The others are left out.
        """
        ids: dict[str, int] = {}
        parts, n_read = [], 0
        columns = ["words", "tags", "labels", "weights", *(["signals"] if n_signals else [])]
        for rows in (rows for file in files for rows in pq.ParquetFile(file).iter_batches(columns=columns)):
            batch = rows.filter(is_own[n_read : n_read + len(rows)])
            n_read += len(rows)
            words, tags = (batch[name].flatten().dictionary_encode() for name in ("words", "tags"))
            known = [ids.setdefault(form, len(ids)) for form in words.dictionary.to_pylist()]
            classes = word_classes(np.array(tags.dictionary.to_pylist(), np.str_), language)
            signals = batch["signals"].flatten().to_numpy() if n_signals else np.zeros(0, np.int8)
            parts.append(
                (
                    np.array(known, np.int32)[words.indices.to_numpy()],
                    batch["labels"].flatten().to_numpy() > 0,
                    classes[tags.indices.to_numpy()],
                    np.log(np.maximum(batch["weights"].flatten().to_numpy(), MIN_WEIGHT)).astype(np.float16),
                    signals.reshape(len(words), n_signals),
                    batch["words"].value_lengths().to_numpy(),
                )
            )
        form_ids, keyword, classes, log_weights, signals, lengths = map(
            np.concatenate, zip(*parts, strict=True)
        )
        return cls(
            list(ids), form_ids, keyword, classes, log_weights, signals, bounds_of(lengths), splits[is_own]
        )

    def has_class(self, symbols: str) -> Bools:
        """Which words are of one of these `WORD_CLASSES`."""
        return np.array([symbol in symbols for symbol in WORD_CLASSES])[self.classes]

    def split(self) -> tuple[Ints, Ints, Ints]:
        """The indices of the words for training, validation and test.

        Raises:
            InputError: If there are too few documents to hold some out.
        """
        starts, lengths = self.bounds[:-1], np.diff(self.bounds)
        train, validation, test = (
            ranges(starts[self.splits == split], lengths[self.splits == split])
            for split in (TRAIN, VALIDATION, TEST)
        )
        if not (len(train) and len(validation) and len(test)):
            raise InputError(f"Training needs {MIN_DOCUMENTS} different documents or more, to hold some out.")
        return train, validation, test
