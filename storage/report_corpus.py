"""What a report shows of a corpus: some documents and sentences, and its drops."""

from collections import defaultdict
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from kpipe.display.highlights import Mention
from kpipe.storage.artifacts import Artifact
from kpipe.storage.report_sections import Section, Table

_N_SENTENCES = 12
_N_DOCUMENTS = 6
_N_TOP_PHRASES = 8
_N_ROWS = 15

_SENTENCES = f"""
SELECT doc_id, coalesce(title, doc_id), text[:1500],
    [(m.start_char, m.end_char, NULL) FOR m IN mentions IF m.end_char <= 1500]
FROM all_sentences WHERE build_id = $1 AND sentence_id IN (
    SELECT range FROM range($2) ORDER BY hash(range + 1) LIMIT {_N_SENTENCES}
) ORDER BY hash(sentence_id + 1)"""

_OPENINGS = """
SELECT doc_id, arg_min(text, sentence_id) FROM all_sentences
WHERE build_id = $1 AND doc_id IN $2 GROUP BY doc_id"""

_TOP_PHRASES = f"""
SELECT doc_id, phrase[:80], score FROM all_document_keyphrases
WHERE build_id = $1 AND doc_id IN $2 AND rank <= {_N_TOP_PHRASES} ORDER BY rank"""


class Sentence(NamedTuple):
    """A sentence with its accepted mentions. `title` is its document's title, or else its id."""

    doc_id: str
    title: str
    text: str
    mentions: list[Mention]


class Document(NamedTuple):
    """A document's title or id, its first sentence, and its best phrases with their scores."""

    title: str
    opening: str
    phrases: list[tuple[str, float]]


def sample_sentences(connection: DuckDBPyConnection, build: Artifact) -> list[Sentence]:
    """A few sentences drawn at random: the same ones each time."""
    rows = connection.execute(_SENTENCES, [build.key, build.manifest.n_sentences]).fetchall()
    return [Sentence(*row) for row in rows]


def top_phrases(connection: DuckDBPyConnection, build: Artifact, sentences: list[Sentence]) -> list[Document]:
    """The best phrases of the first few documents that these sentences come from."""
    titles = {sentence.doc_id: sentence.title for sentence in sentences}
    doc_ids = list(titles)[:_N_DOCUMENTS]
    openings = dict(connection.execute(_OPENINGS, [build.key, doc_ids]).fetchall())
    phrases = defaultdict(list)
    for doc_id, phrase, score in connection.execute(_TOP_PHRASES, [build.key, doc_ids]).fetchall():
        phrases[doc_id].append((phrase, score))
    return [Document(titles[doc_id], openings[doc_id], phrases[doc_id]) for doc_id in doc_ids]


def drops(build: Artifact) -> Section:
    """How many pages, documents and sentences were left out for each reason, and the commonest causes."""
    totals: dict[tuple[str, str], int] = defaultdict(int)
    for drop in build.manifest.drops:
        totals[drop.unit, drop.reason] += drop.count
    by_reason = sorted(((*reason, count) for reason, count in totals.items()), key=lambda row: -row[2])
    with_cause = sorted(build.manifest.drops, key=lambda drop: (-drop.count, drop.detail))
    by_cause = [(drop.detail, drop.reason, drop.count) for drop in with_cause if drop.detail]
    tables = [
        Table(["unit", "reason", "count"], by_reason),
        Table(["cause", "reason", "count"], by_cause[:_N_ROWS]),
    ]
    return Section("What was dropped, and why", [table for table in tables if table.rows])
