"""Builds from texts whose labels are written into them, so that a test of the index needs no model.

`[copper wire]` is an accepted phrase, and `{copper wire}` one that was scored and not accepted.
"""

import json
import re

import pyarrow as pa
import pyarrow.parquet as pq

from kpipe.corpus.assembly import LabelFile, assemble
from kpipe.corpus.database import text_hash
from kpipe.corpus.texts import DOCUMENT_SCHEMA, write_parts
from kpipe.extraction.phrases import phrase_keys
from kpipe.languages import ENGLISH
from kpipe.storage.names import Names
from kpipe.storage.store import Derivation, Store

ACCEPTED_SCORE, REJECTED_SCORE = 0.5, 0.0625
_MARKED = re.compile(r"\[(.*?)\]|\{(.*?)\}", re.DOTALL)


def build_corpus(name, documents):
    """Make the store's corpus `name`. A document is one marked sentence, or that and its metadata."""
    documents = [(each, {}) if isinstance(each, str) else each for each in documents]
    labels = [_labels(marked) for marked, _ in documents]
    rows = [
        {
            "doc_order": i,
            "doc_id": str(i),
            "position": 0,
            "text": row["text"],
            "metadata": json.dumps(columns),
        }
        for i, (row, (_, columns)) in enumerate(zip(labels, documents, strict=True))
    ]

    def produce(kind, make, inputs):
        parameters = {"of": documents}
        derivation = Derivation(kind=kind, version=0, parameters=parameters, notes={}, inputs=inputs)
        return store.produce(derivation, make)

    def make(draft):
        _write_labels(labels, shard := draft.scratch / "labels.parquet")
        where = {"folder": draft.folder, "scratch": draft.scratch}
        draft.counts = assemble(
            texts.files(), [LabelFile("a", "en", shard)], split=True, languages=None, **where
        )

    store = Store.open()
    tables = map(pa.Table.from_batches, _one_by_one(rows))
    texts = produce("documents", lambda draft: write_parts(tables, draft.folder), [])
    Names(store, "corpus").point(name, build := produce("build", make, [("texts", texts)]))
    return build


def _one_by_one(rows):
    return ([batch] for batch in pa.Table.from_pylist(rows, DOCUMENT_SCHEMA).to_batches(1))


def _labels(marked):
    candidates = []
    for n_earlier, found in enumerate(_MARKED.finditer(marked)):
        phrase, start = found[found.lastindex], found.start() - 2 * n_earlier
        (stem,) = phrase_keys([phrase], ENGLISH)
        score = ACCEPTED_SCORE if found.lastindex == 1 else REJECTED_SCORE
        candidates.append(
            {"stem": stem, "start_char": start, "end_char": start + len(phrase), "score": score}
        )
    return {
        "text": _MARKED.sub(r"\1\2", marked),
        "doc_offset": 0,
        "candidates": candidates,
        "mentions": [mention for mention in candidates if mention["score"] == ACCEPTED_SCORE],
    }


def _write_labels(labels, path):
    mention = pa.struct(
        {"stem": pa.string(), "start_char": pa.int32(), "end_char": pa.int32(), "score": pa.float64()}
    )
    of_words = dict.fromkeys(("words", "tags", "labels", "weights", "signals"), pa.list_(pa.int8()))
    of_phrases = dict.fromkeys(("mentions", "candidates"), pa.list_(mention))
    schema = pa.schema({"text": pa.string(), "doc_offset": pa.int32(), **of_words, **of_phrases})
    distinct = {text_hash(row["text"]): row for row in labels}
    table = pa.Table.from_pylist(list(distinct.values()), schema)
    pq.write_table(table.append_column("hash", pa.array(list(distinct), pa.uuid())), path)
