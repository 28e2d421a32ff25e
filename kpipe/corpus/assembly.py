"""Joining a corpus's texts to their labels, as the files that the SQL views read."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from kpipe.corpus.columns import DOCUMENT_COLUMNS, DOCUMENT_PHRASE_COLUMNS, SENTENCE_COLUMNS, select_list
from kpipe.corpus.database import TEXT_HASH, one_language_each, parquet, scratch_connection, text_database
from kpipe.corpus.shards import Coverage
from kpipe.corpus.terms import note_uses, term_index

_TEXTS = """
CREATE OR REPLACE TABLE texts AS
SELECT COLUMNS(lambda c: c <> 'text'), {hash} AS hash, file_row_number AS text_id, $language AS language
FROM {texts}
"""

_SET_LANGUAGES = (
    "UPDATE texts SET language = found.language FROM ({found}) AS found WHERE found.hash = texts.hash"
)

_SENTENCES = """
CREATE OR REPLACE TABLE sentences AS
WITH labels AS (
    SELECT *, file_index AS file, $languages[file_index::BIGINT + 1] AS language
    FROM {labels} WHERE hash IN (SELECT hash FROM texts)
)
SELECT
    $first + row_number() OVER (ORDER BY text_id, doc_offset) - 1 AS sentence_id,
    position + row_number() OVER (PARTITION BY text_id ORDER BY doc_offset) - 1 AS position,
    CASE WHEN $split THEN doc_offset END AS doc_offset,
    $shards[file::BIGINT + 1] AS labelled_in,
    * EXCLUDE (position, doc_offset)
FROM (SELECT COLUMNS(lambda c: c <> 'metadata') FROM texts) JOIN labels USING (hash, language)
SEMI JOIN (SELECT hash, language, min(file) AS file FROM labels GROUP BY ALL) USING (hash, language, file)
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

_DOCUMENTS = """
SELECT doc_id, title, url, language, coalesce({metadata}, '{{}}') AS metadata FROM texts
QUALIFY text_id = min(text_id) OVER (PARTITION BY doc_id) ORDER BY text_id
"""

_TOTALS = "SELECT count(DISTINCT doc_id), count(*), coalesce(sum(len(mentions)), 0) FROM sentences"


class LabelFile(NamedTuple):
    """A shard of labels: the key of its artefact, the code of its language, and its file."""

    key: str
    language: str
    path: Path


def assemble(
    text_files: list[Path],
    shards: list[LabelFile],
    *,
    split: bool,
    languages: Path | None,
    folder: Path,
    scratch: Path,
) -> dict[str, int]:
    """Write a build's files, and count what they hold.

    Each file of texts is joined on its own, to just the shards that cover it. It gives a file each of
    `sentences-*`, `metadata-*` (its documents) and `documents-*` (their phrases). `terms-*` is the index.

    Args:
        text_files: The corpus's texts.
        shards: The label files.
        split: Whether the texts are whole documents, which labelling cut into sentences.
        languages: The file that gives each text's language. Texts in a language without shards get no
            sentences. With no file, all are in the language of the shards.
        folder: Where to write.
        scratch: Where working files may go.

    Returns:
        The numbers of `documents`, `sentences` and `keyphrases`.

    Raises:
        OSError: If the shards do not cover every text.
    """
    shards_of_parts = _shards_of_parts(text_files, shards, languages, scratch)
    counts: Counter[str] = Counter()
    with TemporaryDirectory(dir=scratch) as temporary:
        work = Path(temporary)
        with scratch_connection(threads=2) as part:
            for number, (texts, its_shards) in enumerate(zip(text_files, shards_of_parts, strict=True)):
                _read_texts(part, texts, languages, shards[0].language)
                _join_part(part, its_shards, first=counts["sentences"], split=split)
                in_order = f"SELECT {select_list(SENTENCE_COLUMNS)} FROM sentences ORDER BY sentence_id"
                _write(part.sql(in_order).to_arrow_table(), folder, "sentences", number)
                _write(_documents(part), folder, "metadata", number)
                _write(part.sql("FROM document_phrases").to_arrow_table(), work, "phrases", number)
                note_uses(part, number, work)
                n_documents, n_sentences, n_mentions = part.sql(_TOTALS).fetchall()[0]
                counts.update(documents=n_documents, sentences=n_sentences, keyphrases=n_mentions)
        with term_index(work) as index:
            for number, phrases in enumerate(sorted(work.glob("phrases-*"))):
                _write(index.with_terms(phrases, number), folder, "documents", number)
            for number, terms in enumerate(index.tables()):
                _write(terms, folder, "terms", number)
    return dict(counts)


def _shards_of_parts(
    text_files: list[Path], shards: list[LabelFile], languages: Path | None, scratch: Path
) -> list[list[LabelFile]]:
    """For each file of texts, the shards that cover it. One that needs none gets any, for its columns."""
    of_parts: list[list[LabelFile]] = [[] for _ in text_files]
    for code in dict.fromkeys(shard.language for shard in shards):
        own = [shard for shard in shards if shard.language == code]
        with text_database(text_files, scratch) as database:
            if languages:
                database.keep_language(languages, code)
            coverage = Coverage(database, [shard.path for shard in own])
            if coverage.n_missing:
                raise OSError(
                    f"The labels of {coverage.n_missing:,} texts are gone from the store. Run this again."
                )
            for part, files in coverage.files_of_parts().items():
                of_parts[part] += [own[file] for file in files]
    return [of_part or shards[:1] for of_part in of_parts]


def _read_texts(part: DuckDBPyConnection, texts: Path, languages: Path | None, default: str) -> None:
    """Make the table `texts`: a file's rows without their text, with their hashes and languages."""
    part.execute(_TEXTS.format(hash=TEXT_HASH, texts=parquet([texts])), {"language": default})
    if languages:
        found = one_language_each(languages, among="hash IN (SELECT hash FROM texts)")
        part.execute(_SET_LANGUAGES.format(found=found))


def _join_part(part: DuckDBPyConnection, shards: list[LabelFile], *, first: int, split: bool) -> None:
    """Make the tables `sentences`, with ids from `first`, and `document_phrases`, which lacks the terms."""
    keys, languages, paths = map(list, zip(*shards, strict=True))
    parameters = {"first": first, "split": split, "shards": keys, "languages": languages}
    part.execute(_SENTENCES.format(labels=parquet(paths)), parameters)
    columns = {name: sql_type for name, sql_type in DOCUMENT_PHRASE_COLUMNS.items() if name != "term"}
    phrases = f"SELECT {select_list(columns)} FROM ({_DOCUMENT_PHRASES})"
    part.execute(f"CREATE OR REPLACE TABLE document_phrases AS {phrases}")


def _documents(part: DuckDBPyConnection) -> pa.Table:
    """A row for each document. A wiki's pages have no metadata."""
    documents = _DOCUMENTS.format(
        metadata="metadata" if "metadata" in part.table("texts").columns else "NULL"
    )
    return part.sql(f"SELECT {select_list(DOCUMENT_COLUMNS)} FROM ({documents})").to_arrow_table()


def _write(table: pa.Table, folder: Path, name: str, number: int) -> None:
    pq.write_table(table.combine_chunks(), folder / f"{name}-{number:06}.parquet", compression="zstd")
