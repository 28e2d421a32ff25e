"""The documents and the terms in which two builds differ."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow.parquet as pq

from kpipe.corpus.database import parquet
from kpipe.errors import InputError
from kpipe.storage.artifacts import Artifact

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# A document that has only another id is `renamed`, as is every row after a deleted one where ids are numbers.
_DOCUMENTS = """
WITH
    before AS ({old}),
    after AS ({new}),
    gone AS (FROM before ANTI JOIN after USING (doc_id, content)),
    come AS (FROM after ANTI JOIN before USING (doc_id, content)),
    lost AS (FROM (SELECT *, {copy} FROM gone) ANTI JOIN (SELECT *, {copy} FROM come) USING (content, copy)),
    fresh AS (FROM (SELECT *, {copy} FROM come) ANTI JOIN (SELECT *, {copy} FROM gone) USING (content, copy)),
    phrases AS (
        SELECT doc_id FROM all_document_keyphrases WHERE build_id IN ($old, $new) AND is_accepted
        GROUP BY doc_id, lower(phrase) HAVING count(DISTINCT build_id) = 1
    )
SELECT 'added' AS change, doc_id, title FROM fresh ANTI JOIN lost USING (doc_id)
UNION ALL SELECT 'removed', doc_id, title FROM lost ANTI JOIN fresh USING (doc_id)
UNION ALL SELECT 'changed', doc_id, title FROM fresh SEMI JOIN lost USING (doc_id)
UNION ALL SELECT 'renamed', doc_id, title FROM come ANTI JOIN fresh USING (doc_id)
UNION ALL SELECT 'relabelled', doc_id, title
    FROM after SEMI JOIN before USING (doc_id, content) SEMI JOIN phrases USING (doc_id)
"""
_COPY = "row_number() OVER (PARTITION BY content ORDER BY doc_id) AS copy"  # so that equal texts pair off

# A term's commonest spelling may change from build to build, so terms are paired by any of their variants.
_TERMS = """
WITH
    before AS (FROM all_terms WHERE build_id = $old),
    after AS (FROM all_terms WHERE build_id = $new),
    pairs AS (
        SELECT DISTINCT b.term AS old_term, a.term AS new_term
        FROM (SELECT term, rough_key(unnest(variants)) AS key FROM before) AS b
        JOIN (SELECT term, rough_key(unnest(variants)) AS key FROM after) AS a USING (key)
    ),
    compared AS (
        SELECT
            a.term, b.documents AS n_before, a.documents AS n_after,
            b.score AS old_score, a.score AS new_score
        FROM after AS a LEFT JOIN pairs ON new_term = a.term LEFT JOIN before AS b ON old_term = b.term
        QUALIFY 1 = row_number() OVER (
            PARTITION BY a.term ORDER BY a.term = b.term DESC, b.documents DESC, b.term
        )
        UNION ALL
        SELECT term, documents, NULL, score, NULL FROM before ANTI JOIN pairs ON old_term = term
    )
SELECT
    CASE
        WHEN n_before IS NULL THEN 'added' WHEN n_after IS NULL THEN 'removed'
        WHEN n_after > n_before THEN 'commoner' ELSE 'rarer'
    END AS change, *
FROM compared WHERE n_before IS DISTINCT FROM n_after
"""
_BY_SIZE = "abs(coalesce(n_after, 0) - coalesce(n_before, 0)) DESC, coalesce(new_score, old_score) DESC, term"


@dataclass(frozen=True)
class Changes:
    """How many things had each kind of change, and the first of them, as rows that start with that kind."""

    counts: dict[str, int]
    rows: list[tuple[Any, ...]]


def changed_documents(
    views: "DuckDBPyConnection", old: Artifact, new: Artifact, limit: int | None
) -> Changes:
    """The documents that were `added`, `removed`, `changed`, `renamed`, or only `relabelled`.

    Args:
        views: A connection to the store's views.
        old: A build.
        new: Another build.
        limit: The most rows for each kind of change. None is for all.

    Returns:
        Rows of the change, the document's id and its title.

    Raises:
        InputError: If the texts of a build are damaged.
    """
    old_texts, new_texts = old.inputs[0], new.inputs[0]
    for texts in (old_texts, new_texts):
        if not texts.is_whole():
            raise InputError(f"{texts.describe_damage()}. See `kpipe verify`.")
    has_metadata = all("metadata" in pq.read_schema(each.files()[0]).names for each in (old_texts, new_texts))
    content = f"bit_xor(hash(position, title, text{', metadata' if has_metadata else ''}))"

    def documents(texts: Artifact) -> str:
        columns = f"doc_id, any_value(title) AS title, {content} AS content"
        return f"SELECT {columns} FROM {parquet(texts.files())} GROUP BY doc_id"

    query = _DOCUMENTS.format(old=documents(old_texts), new=documents(new_texts), copy=_COPY)
    return _first_of_each(views, query, {"old": old.key, "new": new.key}, "length(doc_id), doc_id", limit)


def changed_terms(views: "DuckDBPyConnection", old: Artifact, new: Artifact, limit: int | None) -> Changes:
    """The terms that were `added` or `removed`, or are `commoner` or `rarer`. See `changed_documents`.

    Returns:
        Rows of the change, the term, its numbers of documents before and after, and its scores before and
        after. The largest changes come first.
    """
    return _first_of_each(views, _TERMS, {"old": old.key, "new": new.key}, _BY_SIZE, limit)


def _first_of_each(
    views: "DuckDBPyConnection", query: str, builds: dict[str, str], order: str, limit: int | None
) -> Changes:
    views.execute(f"CREATE OR REPLACE TEMP TABLE changes AS {query}", builds)
    counts = dict(
        views.sql("SELECT change, count(*) FROM changes GROUP BY change ORDER BY change").fetchall()
    )
    first = f"QUALIFY row_number() OVER (PARTITION BY change ORDER BY {order}) <= {limit:d}" if limit else ""
    return Changes(counts, views.sql(f"FROM changes {first} ORDER BY change, {order}").fetchall())
