"""A corpus as Parquet."""

import pyarrow.parquet as pq

from kpipe.export.parts import Part

# Only columns with few distinct values gain from a dictionary; trying one on the others costs time.
_REPETITIVE = ["doc_id", "title", "url", "revision_id"]
_REPETITIVE += [f"{name}.list.element" for name in ("words", "tags", "labels", "bio_tags")]


def write(part: Part) -> None:
    """Write `SPLIT-NUMBER.parquet`."""
    pq.write_table(
        part.published_table(),
        f"{part.path}-{part.number:05}.parquet",
        compression="zstd",
        use_dictionary=_REPETITIVE,
        store_schema=False,  # so that `bio_tags` is read as plain strings, and not as a dictionary
        write_statistics=["doc_id", "sentence_id"],
    )
