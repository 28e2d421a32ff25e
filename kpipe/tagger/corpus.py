"""A labelled corpus as flat arrays, at a few bytes a word, with its split."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kpipe.corpus.splits import MIN_DOCUMENTS, TEST, TRAIN, VALIDATION
from kpipe.errors import InputError
from kpipe.text.arrays import Bools, Floats, Ints, bounds_of, ranges

COLUMNS = ["words", "tags", "labels", "weights"]
_MIN_WEIGHT = 0.05


@dataclass(frozen=True)
class Corpus:
    """A value for each word in the first five arrays, and for each sentence in the last two."""

    forms: list[str]
    form_ids: Ints
    is_keyword: Bools
    is_noun: Bools
    is_adjective: Bools
    log_weights: Floats
    bounds: Ints
    splits: Ints

    @classmethod
    def read(cls, batches: Iterable[pa.RecordBatch], splits: Ints) -> "Corpus":
        """Read the `COLUMNS` of sentence files. `splits` is what `split_corpora` gives for those files."""
        ids: dict[str, int] = {}
        parts = []
        for batch in batches:
            words = batch["words"].flatten().dictionary_encode()
            known = [ids.setdefault(form, len(ids)) for form in words.dictionary.to_pylist()]
            tags = batch["tags"].flatten()
            weights = batch["weights"].flatten().to_numpy()
            parts.append(
                (
                    np.array(known, np.int32)[words.indices.to_numpy()],
                    batch["labels"].flatten().to_numpy() > 0,
                    pc.starts_with(tags, "NN").to_numpy(zero_copy_only=False),
                    pc.starts_with(tags, "JJ").to_numpy(zero_copy_only=False),
                    np.log(np.maximum(weights, _MIN_WEIGHT)).astype(np.float16),
                    batch["words"].value_lengths().to_numpy(),
                )
            )
        form_ids, keyword, noun, adjective, log_weights, lengths = map(
            np.concatenate, zip(*parts, strict=True)
        )
        return cls(list(ids), form_ids, keyword, noun, adjective, log_weights, bounds_of(lengths), splits)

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
