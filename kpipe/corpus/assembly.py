"""Joining a corpus's texts to their labels, as the files that the SQL views read."""

from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq

from kpipe.corpus.columns import DOCUMENT_PHRASE_COLUMNS, SENTENCE_COLUMNS, select_list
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
    position + row_number() OVER (PARTITION BY text_id ORDER BY doc_offset) - 1 AS position,
    CASE WHEN $split THEN doc_offset END AS doc_offset,
    $shards[file::BIGINT + 1] AS labelled_in,
    * EXCLUDE (position, doc_offset)
FROM texts JOIN labels USING (hash)
SEMI JOIN (SELECT hash, min(file) AS file FROM labels GROUP BY hash) USING (hash, file)
"""

# A phrase's score in a document adds up its scores in the texts that were labelled one by one.
# `place` packs a mention's sentence and offset into one number, so that its minimum is the first mention.
# An accepted phrase is shown, and counted, by its accepted mentions. The list ends with the last of those
# phrases, or with the tenth if that is later.
_DOCUMENT_PHRASES = """
WITH
    mentions AS (
        SELECT
            doc_id, text_id, is_label, m.stem, m.score, m.end_char,
            sentence_id * 4294967296 + m.start_char AS place
        FROM (
            SELECT doc_id, text_id, sentence_id, false AS is_label, unnest(candidates) AS m FROM sentences
            UNION ALL
            SELECT doc_id, text_id, sentence_id, true, unnest(mentions) FROM sentences
        )
    ),
    in_texts AS (
        SELECT
            doc_id, stem, is_label, any_value(score) AS score, count(*) AS n, min(place) AS place,
            arg_min(end_char, place) AS end_char
        FROM mentions GROUP BY doc_id, text_id, stem, is_label
    ),
    in_documents AS (
        SELECT
            doc_id, stem, is_label, list_sum(list_sort(list(score))) AS score, sum(n) AS n,
            min(place) AS place, arg_min(end_char, place) AS end_char
        FROM in_texts GROUP BY doc_id, stem, is_label
    ),
    ranked AS (
        SELECT
            doc_id, stem, scored.score, label.is_label IS NOT NULL AS is_accepted,
            row_number() OVER (
                PARTITION BY doc_id ORDER BY scored.score DESC, scored.place, scored.end_char
            ) AS rank,
            coalesce(label.n, scored.n) AS mention_count, coalesce(label.place, scored.place) AS place,
            coalesce(label.end_char, scored.end_char) AS end_char
        FROM (FROM in_documents WHERE NOT is_label) AS scored
        LEFT JOIN (FROM in_documents WHERE is_label) AS label USING (doc_id, stem)
    ),
    listed AS (
        FROM ranked QUALIFY rank <= greatest(10, max(rank) FILTER (is_accepted) OVER (PARTITION BY doc_id))
    )
SELECT listed.*, text[place % 4294967296 + 1 : end_char] AS phrase
FROM listed JOIN sentences ON sentence_id = place // 4294967296
ORDER BY min(sentence_id) OVER (PARTITION BY listed.doc_id), rank
"""


def assemble(
    text_files: list[Path], shards: dict[str, Path], *, split: bool, folder: Path, scratch: Path
) -> dict[str, int]:
    """Write `sentences-*.parquet` and `documents-*.parquet`, and count what they hold.

    Each file of texts is joined on its own, to just the shards that cover it.

    Args:
        text_files: The corpus's texts.
        shards: The label files, by the keys of their artefacts.
        split: Whether the texts are whole documents, which labelling cut into sentences.
        folder: Where to write.
        scratch: Where DuckDB may spill to disk.

    Returns:
        The numbers of `documents`, `sentences` and `keyphrases`.

    Raises:
        OSError: If the shards do not cover every text.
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
                "sentences": f"SELECT {select_list(SENTENCE_COLUMNS)} FROM sentences ORDER BY sentence_id",
                "documents": f"SELECT {select_list(DOCUMENT_PHRASE_COLUMNS)} FROM ({_DOCUMENT_PHRASES})",
            }
            for name, query in queries.items():
                table = connection.sql(query).to_arrow_table().combine_chunks()
                pq.write_table(table, folder / f"{name}-{number:06}.parquet", compression="zstd")
            totals = "SELECT count(DISTINCT doc_id), count(*), sum(len(mentions)) FROM sentences"
            n_documents, n_sentences, n_mentions = connection.sql(totals).fetchall()[0]
            counts.update(documents=n_documents, sentences=n_sentences, keyphrases=n_mentions)
    return dict(counts)
