"""Joining exported sentences into a row for each document."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kpipe.export.mentions import Mentions, document_bounds
from kpipe.text.arrays import Ints, bounds_of

SOURCE_COLUMNS = ["doc_id", "title", "url", "revision_id"]
WORD_COLUMNS = ["words", "tags", "labels", "bio_tags", "weights"]


def join_sentences(sentences: pa.Table, mentions: Mentions, originals: pa.Table | None, gap: str) -> pa.Table:
    """A row for each document, with its words, its `mentions` and a plain list of its `keyphrases`.

    Args:
        sentences: Whole documents' sentences, with the `SOURCE_COLUMNS`, the `WORD_COLUMNS`, `text` and
            `doc_offset`.
        mentions: The mentions that are marked in them.
        originals: The `doc_id` and `text` of a user's documents. A wiki's pages have no original text,
            and get their sentences joined.
        gap: What goes between those.
    """
    bounds = document_bounds(sentences)
    documents = sentences.select(SOURCE_COLUMNS).take(bounds[:-1])
    if originals is None:
        texts = pc.binary_join(pa.ListArray.from_arrays(bounds, sentences["text"].combine_chunks()), gap)
        offsets = _starts_within_documents(pc.utf8_length(sentences["text"]).to_numpy() + len(gap), bounds)
    else:
        texts = originals["text"].take(pc.index_in(documents["doc_id"], originals["doc_id"]))
        offsets = sentences["doc_offset"].to_numpy()
    n_words = pc.list_value_length(sentences["words"]).to_numpy()
    word_bounds = bounds_of(n_words)[bounds]
    columns = {
        "text": texts,
        **{
            name: pa.ListArray.from_arrays(word_bounds, sentences[name].combine_chunks().flatten())
            for name in WORD_COLUMNS
        },
        "sentence_starts": pa.ListArray.from_arrays(bounds, _starts_within_documents(n_words, bounds)),
        "mentions": mentions.as_lists(mentions.documents, len(documents), offsets[mentions.rows]),
        "keyphrases": _keyphrases(mentions, len(documents)),
    }
    for name, column in columns.items():
        documents = documents.append_column(name, column)
    return documents


def _starts_within_documents(lengths: Ints, bounds: Ints) -> Ints:
    """Where each sentence starts in its document, given the length of each."""
    in_file = bounds_of(lengths)[:-1]
    return in_file - np.repeat(in_file[bounds[:-1]], np.diff(bounds))


def _keyphrases(mentions: Mentions, n_documents: int) -> pa.ListArray:
    """Each document's distinct phrases, best first, as their first mentions spell them."""
    documents_and_ranks = np.stack([mentions.documents, mentions.ranks()], axis=1)
    _, first_mentions = np.unique(documents_and_ranks, axis=0, return_index=True)
    phrases = pc.binary_join(pc.utf8_split_whitespace(mentions.phrases.take(first_mentions)), " ")
    bounds = np.searchsorted(mentions.documents[first_mentions], np.arange(n_documents + 1))
    return pa.ListArray.from_arrays(bounds, phrases)
