"""The one split of a corpus into train, validation and test, for exports and for training a tagger.

A document's place comes from a hash: of its text for a user's document, so that copies stay together
whatever their ids, and of its id for a wiki's page, of which a build may hold only some sentences.
No seed enters, so no tagger learns from what an export of its corpus holds out.
"""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from kpipe.corpus.database import text_hash
from kpipe.text.arrays import Bools, Ints

SPLIT_NAMES = ("test", "validation", "train")
TEST, VALIDATION, TRAIN = range(3)  # indices into SPLIT_NAMES: the lower, the more strictly held out
MIN_DOCUMENTS = len(SPLIT_NAMES)
_TENTH = 2**32  # of the range of places


def split_corpus(sentence_files: list[Path]) -> Ints:
    """Split a build by document: about a tenth for the test, a tenth for validation, the rest to train on.

    With three distinct documents or more, no split is empty. With fewer, all are for training.

    Args:
        sentence_files: The build's `sentences-*.parquet`, in order.

    Returns:
        `TEST`, `VALIDATION` or `TRAIN` for each sentence, in the order of the files' rows.
    """
    return _split_places(_places(sentence_files))


def is_held_out(text: str) -> bool:
    """Whether a user's document with this text falls in the test or the validation tenth.

    `split_corpus` departs from this only in a corpus so small that a split would be empty.
    """
    return bool(_numbers_of([text])[0] % _TENTH % 10 < TRAIN)


def split_corpora(corpora: list[list[Path]]) -> Ints:
    """Split several builds for one model, so that what any of them holds out is never trained on.

    Args:
        corpora: The sentence files of each build.

    Returns:
        As `split_corpus`, for one build after another. For a single build, just what that returns.
    """
    if len(corpora) == 1:
        return split_corpus(corpora[0])
    places_by_corpus = [_places(files) for files in corpora]
    places = np.concatenate(places_by_corpus)
    splits = np.concatenate([_split_places(each) for each in places_by_corpus])
    # Corpora that are each too small to hold anything out may be enough together.
    splits = np.minimum(splits, _split_places(places))
    splits = _strictest_of_each(places, splits)
    # Two builds of a wiki may give a repeated sentence to different pages.
    texts = np.concatenate([_text_numbers(file) for files in corpora for file in files])
    return _strictest_of_each(texts, splits)


def split_among(corpora: list[list[Path]], is_used: Bools) -> Ints:
    """`split_corpora`, for a model that learns from only some sentences, such as those in one language.

    If the corpora hold out none of these, more documents are held out. None is held out less strictly.
    """
    splits = split_corpora(corpora)
    if len(np.unique(splits[is_used])) < len(SPLIT_NAMES):
        places = np.concatenate([_places(files) for files in corpora])
        splits[is_used] = np.minimum(splits[is_used], _split_places(places[is_used]))
    return splits


def _split_places(places: Ints) -> Ints:
    """The first tenth of the range is the test, and the second validation, unless one would be empty.

    Then the bounds move. Since the order stays, the last document of all trains in any corpus.
    """
    distinct, ranks = np.unique(places, return_inverse=True)
    if len(distinct) < MIN_DOCUMENTS:
        return np.full(len(places), TRAIN, np.int8)
    test_end, validation_end = np.searchsorted(distinct, [_TENTH, 2 * _TENTH])
    test_end = np.clip(test_end, 1, len(distinct) - 2)
    validation_end = np.clip(validation_end, test_end + 1, len(distinct) - 1)
    return np.digitize(ranks, [test_end, validation_end]).astype(np.int8)


def _strictest_of_each(groups: Ints, splits: Ints) -> Ints:
    """The splits, with all sentences of a group moved to the most strictly held out among them."""
    distinct, group_of = np.unique(groups, return_inverse=True)
    strictest = np.full(len(distinct), TRAIN, np.int8)
    np.minimum.at(strictest, group_of, splits)
    return strictest[group_of]


def _places(sentence_files: list[Path]) -> Ints:
    """For each sentence, its document's place in a range of ten `_TENTH`s."""
    hashes = []
    for file in sentence_files:
        if _is_from_wiki(file):
            pages = pq.ParquetFile(file).read(["doc_id"])["doc_id"].combine_chunks().dictionary_encode()
            of_pages = np.array([crc32(page.encode()) for page in pages.dictionary.to_pylist()], np.int64)
            hashes.append(of_pages[pages.indices.to_numpy()])
        else:
            hashes.append(_text_numbers(file) % _TENTH)
    of_sentences: Ints = np.concatenate(hashes)
    return of_sentences % 10 * _TENTH + of_sentences


def _text_numbers(file: Path) -> Ints:
    """For each sentence, a hash of the text that was labelled: itself, or a user's whole document."""
    table = pq.ParquetFile(file).read(["doc_id", "text"])
    if _is_from_wiki(file):
        texts, n_sentences = table["text"].to_pylist(), [1] * len(table)
    else:
        documents = list(_sentences_by_document(table))
        texts, n_sentences = ["".join(each) for each in documents], [len(each) for each in documents]
    return np.repeat(_numbers_of(texts), n_sentences)


def _numbers_of(texts: list[str]) -> Ints:
    """Hashes that ignore white space, so that a document reads the same wherever its sentences were cut."""
    digests = b"".join(text_hash("".join(text.split()))[:8] for text in texts)
    return np.frombuffer(digests, "<i8")


def _sentences_by_document(table: pa.Table) -> Iterator[list[str]]:
    rows = zip(table["doc_id"].to_pylist(), table["text"].to_pylist(), strict=True)
    for _, of_document in groupby(rows, key=lambda row: row[0]):
        yield [text for _, text in of_document]


def _is_from_wiki(file: Path) -> bool:
    """Only the sentences of a user's document have an offset into it."""
    return bool(pq.ParquetFile(file).read(["doc_offset"])["doc_offset"].null_count)
