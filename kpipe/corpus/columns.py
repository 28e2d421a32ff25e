"""The columns of a build's Parquet files, with their DuckDB types.

The files are written from these, and the SQL views read them by these. In a build from before a column
was added, the views show that column as NULL.
"""

Columns = dict[str, str]

_MENTIONS = "STRUCT(stem VARCHAR, start_char INTEGER, end_char INTEGER, score DOUBLE)[]"

# A column of the texts or of the labels gets into the build by being listed here.
SENTENCE_COLUMNS: Columns = {
    "sentence_id": "BIGINT",
    "doc_id": "VARCHAR",
    "title": "VARCHAR",
    "url": "VARCHAR",
    "revision_id": "BIGINT",
    "position": "INTEGER",
    "doc_offset": "INTEGER",
    "text": "VARCHAR",
    "words": "VARCHAR[]",
    "tags": "VARCHAR[]",
    "labels": "TINYINT[]",
    "weights": "FLOAT[]",
    "signals": "TINYINT[]",
    "mentions": _MENTIONS,
    "candidates": _MENTIONS,
    "labelled_in": "VARCHAR",
}

DOCUMENT_PHRASE_COLUMNS: Columns = {
    "doc_id": "VARCHAR",
    "phrase": "VARCHAR",
    "rank": "INTEGER",
    "score": "DOUBLE",
    "mention_count": "INTEGER",
    "is_accepted": "BOOLEAN",
    "stem": "VARCHAR",
    "term": "VARCHAR",
}

DOCUMENT_COLUMNS: Columns = {
    "doc_id": "VARCHAR",
    "title": "VARCHAR",
    "url": "VARCHAR",
    "language": "VARCHAR",
    "metadata": "VARCHAR",
}

TERM_COLUMNS: Columns = {
    "term": "VARCHAR",
    "variants": "VARCHAR[]",
    "documents": "BIGINT",
    "mentions": "BIGINT",
    "score": "DOUBLE",
}


def select_list(columns: Columns) -> str:
    """What follows `SELECT` to get just these columns, in order and with these types."""
    return ", ".join(f'"{name}"::{sql_type} AS "{name}"' for name, sql_type in columns.items())
