"""What a report shows of a corpus's index: its main terms, those of its groups, and their trends.

The fields to group and to date by are chosen from the documents' metadata.
"""

from itertools import groupby
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from kpipe.documents.columns import GOLD_NAMES, SHOWN_NAMES, plain_name
from kpipe.storage.artifacts import Artifact
from kpipe.storage.report_sections import Section, Table

_N_ROWS = 15
_N_TERMS_OF_GROUP = 6
_N_GROUP_FIELDS = 3
_N_SAMPLED = 5000  # documents, from which the fields are judged
_MIN_GROUP_SIZE = 5
_TIME_WORDS = ("year", "date", "time", "published", "created")

_MAIN_TERMS = f"""
SELECT term[:80], documents, mentions FROM all_terms
WHERE build_id = $1 AND contains(term, ' ') = $2 ORDER BY score DESC, term LIMIT {_N_ROWS}"""

# The items of a list are values each. Objects, and lists of numbers such as vectors, are passed over.
_FIELDS = rf"""
WITH
    sampled AS (FROM documents WHERE corpus = $1 ORDER BY hash(doc_id) LIMIT {_N_SAMPLED}),
    cells AS (SELECT key AS name, value AS cell, type FROM sampled, json_each(metadata)),
    items AS (
        SELECT name, unnest(CASE WHEN type = 'ARRAY' THEN cell ->> '$[*]' ELSE [cell ->> '$'] END) AS value
        FROM cells WHERE type <> 'OBJECT' AND (type <> 'ARRAY' OR json_type(cell, '$[0]') = 'VARCHAR')
    ),
    counted AS (
        SELECT name, trim(value) AS value, count(*) AS n FROM items WHERE trim(value) <> '' GROUP BY ALL
    )
SELECT
    name,
    weighted_avg((n >= {_MIN_GROUP_SIZE})::INT, n) >= 0.5 AND count_if(n >= {_MIN_GROUP_SIZE}) > 1,
    weighted_avg((try_cast(value AS DOUBLE) IS NOT NULL)::INT, n) >= 0.8,
    weighted_avg((as_time(value) IS NOT NULL)::INT, n) >= 0.8,
    weighted_avg(regexp_matches(value, '^(1[5-9]|20)\d\d($|[-/]\d|\.0$)')::INT, n) >= 0.8
FROM counted GROUP BY name HAVING count(*) > 1 ORDER BY sum(n) FILTER (n >= {_MIN_GROUP_SIZE}) DESC, name"""

_OF_GROUPS = f"""
SELECT value, round(documents / share)::BIGINT AS n, term[:80] FROM distinctive_terms($1, $2)
WHERE rank <= {_N_TERMS_OF_GROUP} ORDER BY n DESC, value, rank"""

_TRENDS = """
SELECT term[:80], documents, format('{{:.1f}}%', 100 * earlier_share), format('{{:.1f}}%', 100 * later_share)
FROM {direction}_terms($1, $2) ORDER BY abs(z) DESC, term LIMIT {n_rows}"""


class _Field(NamedTuple):
    """A field of the metadata, and what most of its values are like."""

    name: str
    has_groups: bool
    is_number: bool
    could_be_time: bool
    starts_with_year: bool

    @property
    def is_named_as_time(self) -> bool:
        return any(word in self.name.lower() for word in _TIME_WORDS)

    @property
    def is_time(self) -> bool:
        return self.starts_with_year or (self.could_be_time and self.is_named_as_time)


def term_sections(connection: DuckDBPyConnection, build: Artifact) -> list[Section]:
    """A build's best terms. If it is a corpus's current one, also the terms of its groups and times."""
    sections = [_main_terms(connection, build)]
    names = connection.execute("SELECT corpus FROM corpora WHERE build_id = $1", [build.key]).fetchall()
    if names and build.files("metadata-*"):
        corpus = names[0][0]
        fields = [_Field(*row) for row in connection.execute(_FIELDS, [corpus]).fetchall()]
        sections += _group_sections(connection, corpus, fields)
        sections += _trend_sections(connection, corpus, fields)
    return sections


def _main_terms(connection: DuckDBPyConnection, build: Artifact) -> Section:
    tables = []
    for heading, has_several_words in (("term", True), ("single word", False)):
        if rows := connection.execute(_MAIN_TERMS, [build.key, has_several_words]).fetchall():
            tables.append(Table([heading, "documents", "mentions"], rows))
    return Section("Main terms", tables, note="The corpus's subjects, each with its variants joined.")


def _group_sections(connection: DuckDBPyConnection, corpus: str, fields: list[_Field]) -> list[Section]:
    """For a few fields whose values recur, those of text first, the terms of the largest groups."""
    usable = [
        field
        for field in sorted(fields, key=lambda field: field.is_number)
        if field.has_groups and not field.is_time and plain_name(field.name) not in SHOWN_NAMES + GOLD_NAMES
    ]
    sections = []
    for field in usable[:_N_GROUP_FIELDS]:
        found = connection.execute(_OF_GROUPS, [corpus, field.name]).fetchall()
        rows = [
            (value[:80], n_documents, " · ".join(term for *_, term in terms))
            for (value, n_documents), terms in groupby(found, key=lambda row: row[:2])
        ]
        table = Table([field.name, "documents", "terms"], rows[:_N_ROWS])
        note = "Terms that are commoner in a group than elsewhere, the clearest first."
        sections.append(Section(f"Terms by {field.name}", [table] if rows else [], note=note, is_wide=True))
    return sections


def _trend_sections(connection: DuckDBPyConnection, corpus: str, fields: list[_Field]) -> list[Section]:
    """The rising and falling terms by one field of times, if there is any."""
    times = [field for field in fields if field.is_time]
    if not times:
        return []
    name = max(times, key=lambda field: field.is_named_as_time).name
    tables = []
    for direction in ("rising", "falling"):
        query = _TRENDS.format(direction=direction, n_rows=_N_ROWS)
        if rows := connection.execute(query, [corpus, name]).fetchall():
            tables.append(Table([direction, "documents", "earlier", "later"], rows))
    note = "The share of the earlier half of the documents that have a term, and of the later half."
    return [Section(f"Trends by {name}", tables, note=note)]
