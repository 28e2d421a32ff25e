"""A corpus's term index: its phrases, with the variants of each joined under one name.

Each part of a build leaves its uses of phrases in a scratch folder. They are then grouped in a DuckDB that
spills to disk, so memory does not grow with the corpus.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from kpipe.corpus.columns import TERM_COLUMNS, select_list
from kpipe.corpus.database import parquet, scratch_connection
from kpipe.corpus.variants import find_definitions, term_keys
from kpipe.languages import find_language
from kpipe.text.acronyms import is_acronym

_MEMORY_BYTES = 400_000_000
_MEMORY_BYTES_PER_USE = 16  # what grouping and sorting on disk need in memory
_TERMS_PER_FILE = 100_000
# One stray definition in twenty, often a slip of the pen, does not give an acronym several long forms.
_MIN_SHARE_OF_DEFINITIONS = 0.95
# Added to every term, so that one accepted in its only document does not pass for a sure subject.
_PRIOR_REJECTIONS = 10

# A row for each way in which a document writes a phrase. Those that it only ranks have no mentions.
# `context` stands for the sentence of the first mention.
_USES = """
WITH accepted AS (SELECT doc_id, sentence_id, text, unnest(mentions) AS m FROM sentences)
SELECT
    doc_id, m.stem, text[m.start_char + 1 : m.end_char] AS phrase, count(*) AS mentions,
    max(m.score) AS score, min(sentence_id) AS sentence_id, arg_min(hash(text), sentence_id) AS context
FROM accepted GROUP BY ALL
UNION ALL BY NAME
SELECT doc_id, stem, phrase, 0 AS mentions FROM document_phrases WHERE NOT is_accepted
"""

_SCORED = """
SELECT m.stem, count(DISTINCT doc_id) AS documents
FROM (SELECT doc_id, unnest(candidates) AS m FROM sentences) GROUP BY ALL
"""

_MAY_DEFINE = r"""
SELECT doc_id, text FROM sentences
WHERE language = $language AND regexp_matches(text, '\(\s*\S*\p{Lu}\S*\p{Lu}')
"""

_DEFINITION_SCHEMA = pa.schema(
    dict.fromkeys(("doc_id", "acronym_key", "long_form", "long_form_key"), pa.string())
)

# A phrase without the line breaks and soft hyphens that it was printed with.
_AS_ONE_LINE = r"""
CREATE MACRO as_one_line(phrase) AS
regexp_replace(regexp_replace(phrase, '[-‐\x{AD}] *\r?\n *|\x{AD}', '', 'g'), '[\s\p{Z}]+', ' ', 'g')
"""

# An acronym takes its long form's key, except in a document that defines it as something else.
_JOIN_ACRONYMS = """
CREATE TABLE long_forms AS
    SELECT acronym_key, long_form_key FROM definitions GROUP BY acronym_key, long_form_key
    QUALIFY count(DISTINCT doc_id) >= {share} * sum(count(DISTINCT doc_id)) OVER (PARTITION BY acronym_key);
CREATE TABLE joined AS
    WITH strays AS (
        SELECT DISTINCT doc_id, acronym_key
        FROM definitions ANTI JOIN long_forms USING (acronym_key, long_form_key)
    )
    SELECT
        uses.* EXCLUDE (key, is_acronym), as_one_line(phrase) AS spelling,
        is_acronym AND long_form_key IS NOT NULL AND strays.doc_id IS NULL AS is_short_form,
        CASE WHEN is_short_form THEN long_form_key ELSE key END AS key
    FROM uses
    LEFT JOIN long_forms ON long_forms.acronym_key = key
    LEFT JOIN strays ON strays.acronym_key = key AND strays.doc_id = uses.doc_id
"""

# A term is named by its commonest spelling. Capitals count for less, as they often only open a sentence.
_NAME_TERMS = """
CREATE TABLE names AS
    WITH spellings AS (
        SELECT key, spelling FROM joined WHERE NOT is_short_form
        UNION ALL
        SELECT long_form_key, as_one_line(long_form)
        FROM definitions SEMI JOIN long_forms USING (acronym_key, long_form_key)
    )
    SELECT key, spelling AS term FROM spellings GROUP BY key, spelling
    QUALIFY 1 = row_number() OVER (
        PARTITION BY key
        ORDER BY count(*) * if(spelling = lower(spelling), 2, 1) DESC, length(spelling), spelling DESC
    );
CREATE TABLE named AS SELECT * EXCLUDE (key, is_short_form) FROM joined JOIN names USING (key) ORDER BY part;
DROP TABLE joined; DROP TABLE names
"""

# A term's scores in its documents are added up, and multiplied by how often it is accepted where it occurs.
# Boilerplate occurs everywhere and is seldom accepted, or else stands in one sentence that many documents
# repeat, which counts once. Decimals add up the same in any order.
_SCORE_TERMS = f"""
CREATE TABLE totals AS
    WITH
        accepted AS (
            SELECT term, stem, count(*) AS n_accepted
            FROM (SELECT DISTINCT term, stem, doc_id FROM named WHERE mentions > 0) GROUP BY term, stem
        ),
        rates AS (
            SELECT term, sum(n_accepted) / (sum(n_scored) + {_PRIOR_REJECTIONS}) AS acceptance
            FROM (SELECT stem, sum(documents) AS n_scored FROM scored GROUP BY stem)
            JOIN accepted USING (stem) GROUP BY term
        ),
        in_documents AS (
            SELECT
                term, sum(mentions) AS mentions, max(greatest(score, 0)) AS weight,
                arg_min(context, sentence_id) AS context
            FROM named WHERE mentions > 0 GROUP BY term, doc_id
        ),
        in_contexts AS (
            SELECT term, count(*) AS documents, sum(mentions) AS mentions, max(weight) AS weight
            FROM in_documents GROUP BY term, context
        )
    SELECT
        term, sum(documents) AS documents, sum(mentions) AS mentions,
        sum(weight::DECIMAL(18, 9)) * acceptance AS score
    FROM in_contexts JOIN rates USING (term) GROUP BY term, acceptance
"""

# Lists are made in memory, so the terms are dealt into files first, and each file is made on its own.
_DEAL_SPELLINGS = """
CREATE TABLE spellings AS
    SELECT *, md5_number(term) % {n_files} AS file
    FROM (SELECT term, spelling, count(*) AS uses FROM named GROUP BY ALL) JOIN totals USING (term)
    ORDER BY file
"""

_TERMS_OF_FILE = """
SELECT
    term, documents, mentions, score,
    [term] || [v.text FOR v IN list_sort(list({'rarity': -uses, 'text': spelling})) IF v.text <> term]
        AS variants
FROM spellings WHERE file = $file GROUP BY term, documents, mentions, score
"""


def note_uses(part: DuckDBPyConnection, number: int, folder: Path) -> None:
    """Write what the index needs to know of one part of a build.

    Args:
        part: Has the part's tables `texts`, `sentences` and `document_phrases`.
        number: The part's number.
        folder: A scratch folder, for `term_index` to read.
    """
    in_languages = f"({_USES}) JOIN (SELECT DISTINCT doc_id, language FROM texts) USING (doc_id)"
    uses = part.sql(f"SELECT *, {number} AS part FROM {in_languages} ORDER BY language").to_arrow_table()
    codes = sorted(uses["language"].unique().to_pylist())
    keys = [
        key
        for code in codes
        for key in term_keys(
            uses.filter(pc.field("language") == code)["stem"].to_pylist(), find_language(code)
        )
    ]
    acronyms = pa.array(map(is_acronym, uses["phrase"].to_pylist()), pa.bool_())
    tables = {
        "uses": uses.append_column("key", pa.array(keys, pa.string())).append_column("is_acronym", acronyms),
        "scored": part.sql(_SCORED).to_arrow_table(),
        "definitions": pa.Table.from_pylist(
            [row for code in codes for row in _definitions(part, code)], _DEFINITION_SCHEMA
        ),
    }
    for name, table in tables.items():
        pq.write_table(table, folder / f"{name}-{number:06}.parquet")


def _definitions(part: DuckDBPyConnection, code: str) -> list[dict[str, object]]:
    sentences = part.execute(_MAY_DEFINE, {"language": code}).fetchall()
    found = find_definitions([text for _, text in sentences], find_language(code)) if sentences else ()
    return [definition._asdict() | {"doc_id": sentences[definition.text_id][0]} for definition in found]


class TermIndex:
    """The terms of a whole corpus. Get one from `term_index`."""

    def __init__(self, connection: DuckDBPyConnection) -> None:
        self._connection = connection

    def with_terms(self, phrases: Path, number: int) -> pa.Table:
        """The rows of a file that holds the `document_phrases` of a part, in order, each with its `term`."""
        query = f"""
            SELECT phrases.*, term
            FROM (SELECT *, file_row_number AS row FROM {parquet([phrases])}) AS phrases
            JOIN (FROM named WHERE part = {number}) USING (doc_id, stem, phrase) ORDER BY row"""
        return self._connection.sql(query).to_arrow_table().drop_columns("row")

    def tables(self) -> Iterator[pa.Table]:
        """The terms that are accepted somewhere, in one or more tables with the `TERM_COLUMNS`."""
        connection = self._connection
        connection.execute(_SCORE_TERMS)
        ((n_terms,),) = connection.sql("SELECT count(*) FROM totals").fetchall()
        n_files = n_terms // _TERMS_PER_FILE + 1
        connection.execute(_DEAL_SPELLINGS.format(n_files=n_files))
        query = f"SELECT {select_list(TERM_COLUMNS)} FROM ({_TERMS_OF_FILE}) ORDER BY score DESC, term"
        for file in range(n_files):
            yield connection.sql(query, params={"file": file}).to_arrow_table()


@contextmanager
def term_index(folder: Path) -> Iterator[TermIndex]:
    """The index of all that `note_uses` wrote into a scratch folder. DuckDB spills there too."""
    files = {name: sorted(folder.glob(f"{name}-*.parquet")) for name in ("uses", "scored", "definitions")}
    n_uses = sum(pq.read_metadata(file).num_rows for file in files["uses"])
    memory = max(_MEMORY_BYTES, _MEMORY_BYTES_PER_USE * n_uses)
    settings = {"memory_limit": f"{memory}B", "temp_directory": str(folder / "spill")}
    with scratch_connection(threads=1, **settings) as connection:
        for name, paths in files.items():
            connection.execute(f"CREATE VIEW {name} AS FROM {parquet(paths)}")
        connection.execute(_AS_ONE_LINE)
        connection.execute(_JOIN_ACRONYMS.format(share=_MIN_SHARE_OF_DEFINITIONS))
        connection.execute(_NAME_TERMS)
        yield TermIndex(connection)
