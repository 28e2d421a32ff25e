"""Joining a corpus's texts to their labels, as the files that the SQL views read."""

from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq

from kpipe.corpus.database import TEXT_HASH, parquet, scratch_connection, text_database
from kpipe.corpus.shards import Coverage

_SENTENCES = """
CREATE OR REPLACE TABLE sentences AS
WITH
    texts AS (SELECT * EXCLUDE (text), {hash} AS hash, file_row_number AS text_id FROM {texts}),
    labels AS (
        SELECT *, file_index AS file FROM {labels} WHERE hash IN (SELECT hash FROM texts)
    )
SELECT
    $first + row_number() OVER (ORDER BY text_id, doc_offset) - 1 AS sentence_id,
    doc_id, title, url, revision_id,
    (position + row_number() OVER (PARTITION BY text_id ORDER BY doc_offset) - 1)::INTEGER AS position,
    CASE WHEN $split THEN doc_offset END AS doc_offset,
    text, words, tags, labels, weights, mentions, $shards[file::BIGINT + 1] AS labelled_in, text_id
FROM texts JOIN labels USING (hash)
SEMI JOIN (SELECT hash, min(file) AS file FROM labels GROUP BY hash) USING (hash, file)
"""

# A phrase's score in a document adds up its scores in the texts that were labelled one by one.
_DOCUMENTS = """
WITH
    mentions AS (
        SELECT
            doc_id, text_id, m.stem, m.score, m.end_char,
            sentence_id * 4294967296 + m.start_char AS place
        FROM (SELECT doc_id, text_id, sentence_id, unnest(mentions) AS m FROM sentences)
    ),
    in_texts AS (
        SELECT
            doc_id, stem, any_value(score) AS score, count(*) AS n, min(place) AS place,
            arg_min(end_char, place) AS end_char
        FROM mentions GROUP BY doc_id, text_id, stem
    ),
    in_documents AS (
        SELECT
            doc_id, list_sum(list_sort(list(score))) AS score, sum(n) AS n, min(place) AS place,
            arg_min(end_char, place) AS end_char
        FROM in_texts GROUP BY doc_id, stem
    )
SELECT
    in_documents.doc_id, text[place % 4294967296 + 1 : end_char] AS phrase,
    row_number() OVER (PARTITION BY in_documents.doc_id ORDER BY score DESC, place)::INTEGER AS rank,
    score, n::INTEGER AS mention_count
FROM in_documents JOIN sentences ON sentence_id = place // 4294967296
ORDER BY min(sentence_id) OVER (PARTITION BY in_documents.doc_id), rank
"""


def assemble(
    text_files: list[Path], shards: dict[str, Path], *, split: bool, folder: Path, scratch: Path
) -> dict[str, int]:
    """Write `sentences-*.parquet` and `documents-*.parquet`, and count what they hold.

    `shards` are the label files by their keys. Each file of texts is joined on its own, to just the
    shards that cover it.
    """
    keys, label_files = list(shards), list(shards.values())
    with text_database(text_files, scratch) as database:
        coverage = Coverage(database, label_files)
        if coverage.n_missing:
            raise OSError(
                f"The labels of {coverage.n_missing:,} texts are gone from the store. Run this again."
            )
        files_of_parts = coverage.files_of_parts()
    counts: Counter[str] = Counter()
    with scratch_connection(threads=2) as connection:
        for number, (texts, files) in enumerate(zip(text_files, files_of_parts, strict=True)):
            query = _SENTENCES.format(
                hash=TEXT_HASH, texts=parquet([texts]), labels=parquet([label_files[i] for i in files])
            )
            connection.execute(
                query, {"first": counts["sentences"], "split": split, "shards": [keys[i] for i in files]}
            )
            queries = {
                "sentences": "SELECT * EXCLUDE (text_id) FROM sentences ORDER BY sentence_id",
                "documents": _DOCUMENTS,
            }
            for name, query in queries.items():
                table = connection.sql(query).to_arrow_table().combine_chunks()
                pq.write_table(table, folder / f"{name}-{number:06}.parquet", compression="zstd")
            totals = connection.sql(
                "SELECT count(DISTINCT doc_id), count(*), sum(len(mentions)) FROM sentences"
            )
            counts.update(
                dict(zip(("documents", "sentences", "keyphrases"), totals.fetchall()[0], strict=True))
            )
    return dict(counts)
