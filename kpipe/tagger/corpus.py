"""A labelled corpus as flat arrays, at a few bytes a word, cut into windows and split by page."""

from collections.abc import Iterable
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kpipe.errors import InputError
from kpipe.text.arrays import Bools, Floats, Ints, bounds_of, ranges

COLUMNS = ["doc_id", "words", "tags", "labels", "weights"]
HELD_OUT_SHARE = 0.1  # of the pages, for validation; as much again for the test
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
    page_hashes: Ints

    @classmethod
    def read(cls, batches: Iterable[pa.RecordBatch]) -> "Corpus":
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
                    np.array([crc32(page.encode()) for page in batch["doc_id"].to_pylist()], np.int64),
                )
            )
        form_ids, keyword, noun, adjective, log_weights, lengths, pages = map(
            np.concatenate, zip(*parts, strict=True)
        )
        return cls(list(ids), form_ids, keyword, noun, adjective, log_weights, bounds_of(lengths), pages)

    def split(self, seed: int) -> tuple[Ints, Ints, Ints]:
        """The words for training, validation and test. No page is in two of them."""
        pages, page_of = np.unique(self.page_hashes, return_inverse=True)
        if len(pages) < 3:
            raise InputError(
                f"Training needs 3 documents or more, to hold some out; the corpus has {len(pages)}."
            )
        held_out = max(1, round(HELD_OUT_SHARE * len(pages)))
        parts = (np.random.default_rng(seed).permutation(len(pages)) // held_out)[page_of]
        starts, lengths = self.bounds[:-1], np.diff(self.bounds)
        train, validation, test = (
            ranges(starts[chosen], lengths[chosen]) for chosen in (parts > 1, parts == 0, parts == 1)
        )
        return train, validation, test
