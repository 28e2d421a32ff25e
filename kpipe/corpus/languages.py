"""The language of each of a corpus's texts, as a Parquet file with the columns `hash` and `language`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kpipe.corpus.database import text_hash
from kpipe.extraction.routing import Row, identified_blocks
from kpipe.text.arrays import Bools

_SCHEMA = pa.schema({"hash": pa.uuid(), "language": pa.string()})
_ROWS_PER_GROUP = 100_000


def write_languages(text_files: list[Path], default: str, path: Path) -> dict[str, int]:
    """Identify the language of each of a user's documents.

    Args:
        text_files: The documents.
        default: The language to assume where nothing tells.
        path: The file to write.

    Returns:
        The number of documents in each language, by its code.
    """
    counts: Counter[str] = Counter()
    hashes, languages = [], []
    with pq.ParquetWriter(path, _SCHEMA, compression="zstd") as file:
        for block in identified_blocks(_rows(text_files), default):
            counts.update(block.languages)
            hashes += [text_hash(text, title) for text, title in block.rows]
            languages += block.languages
            if len(hashes) >= _ROWS_PER_GROUP:
                file.write_table(pa.table([hashes, languages], schema=_SCHEMA))
                hashes, languages = [], []
        file.write_table(pa.table([hashes, languages], schema=_SCHEMA))
    return dict(counts)


def sentences_in(language: str, sentence_files: list[Path], document_files: list[Path]) -> Bools:
    """Which of a build's sentences are in this language, by its `sentences-*` and `metadata-*` files."""
    found = []
    for sentences, documents in zip(sentence_files, document_files, strict=True):
        own = pq.ParquetFile(documents).read(["doc_id", "language"]).filter(pc.field("language") == language)
        found.append(pc.is_in(pq.ParquetFile(sentences).read(["doc_id"])["doc_id"], own["doc_id"]).to_numpy())
    return np.concatenate(found)


def _rows(text_files: list[Path]) -> Iterator[Row]:
    for file in text_files:
        table = pq.ParquetFile(file).read(["text", "title"])
        yield from zip(table["text"].to_pylist(), table["title"].fill_null("").to_pylist(), strict=True)
