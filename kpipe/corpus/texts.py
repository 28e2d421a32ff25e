"""The texts of a corpus, as Parquet: a row for each Wikipedia sentence or user's document."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from kpipe.corpus.database import text_database
from kpipe.corpus.drops import Drop, Drops

SCHEMA = pa.schema(
    {
        "doc_order": pa.int64(),
        "doc_id": pa.string(),
        "title": pa.string(),
        "url": pa.string(),
        "revision_id": pa.int64(),
        "position": pa.int32(),
        "text": pa.string(),
    }
)
# A user's document keeps its source's other columns, as a JSON object.
DOCUMENT_SCHEMA = SCHEMA.append(pa.field("metadata", pa.string()))
_PART_BYTES = 3_000_000


def write_parts(tables: Iterable[pa.Table], folder: Path) -> int:
    """Write the rows as small files that each hold whole documents, and return how many rows."""
    n_rows = 0
    for number, part in enumerate(_parts(tables)):
        pq.write_table(
            part,
            folder / f"texts-{number:06}.parquet",
            compression="zstd",
            use_dictionary=False,
            write_statistics=False,
        )
        n_rows += len(part)
    return n_rows


def _parts(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    pending, size = [], 0
    for table in tables:
        pending.append(table)
        size += table.nbytes
        if size >= _PART_BYTES:
            rows = pa.concat_tables(pending)
            cut = _start_of_last_document(rows)  # which the next table may continue
            if cut > 0:
                yield rows[:cut]
                pending, size = [rows[cut:]], rows[cut:].nbytes
    if any(len(table) for table in pending):
        yield pa.concat_tables(pending)


def _start_of_last_document(rows: pa.Table) -> int:
    starts = np.flatnonzero(np.diff(rows["doc_order"].to_numpy(), prepend=-1))
    return int(starts[-1])


def choose_sentences(
    files: list[Path], drops: Drops, *, max_sentences: int | None, seed: int, scratch: Path
) -> Iterator[pa.Table]:
    """The distinct sentences in order, or the `max_sentences` of them with the lowest seeded hashes.

    Of a repeated sentence, the one on the page with the lowest id stays. Of a page that comes twice,
    the newer revision does. What is left out is added to `drops`, and DuckDB spills to `scratch`.
    """
    sample = f"ORDER BY md5_number({seed:d} || ':' || hash) LIMIT {max_sentences:d}" if max_sentences else ""
    with text_database(files, scratch) as database:
        # A page's id and a row's location are packed into one number, whose minimum picks the row to keep.
        database.sql(
            f"""
            CREATE TABLE superseded AS
                SELECT doc_order, revision_id FROM texts WHERE position = 0
                QUALIFY revision_id < max(revision_id) OVER (PARTITION BY doc_order);
            CREATE TABLE distinct_texts AS
                SELECT hash, (min(doc_order::HUGEINT * {2**63} + location) % {2**63})::BIGINT AS location
                FROM texts ANTI JOIN superseded USING (doc_order, revision_id) GROUP BY hash;
            CREATE TABLE chosen AS SELECT location FROM distinct_texts {sample}
            """
        )
        n_all, n_distinct, n_chosen = map(database.count, ("texts", "distinct_texts", "chosen"))
        drops[Drop("sentence", "repeat")] += n_all - n_distinct
        drops[Drop("sentence", "not_sampled")] += n_distinct - n_chosen
        yield from database.rows_at("chosen")


def repeated_id(files: list[Path], scratch: Path) -> str | None:
    """An id that two documents share, if there is one."""
    with text_database(files, scratch) as database:
        repeated = "SELECT doc_id FROM texts GROUP BY doc_id HAVING count(*) > 1"
        found: str | None = database.value(f"SELECT min(doc_id) FROM ({repeated})")
        return found
