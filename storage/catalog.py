"""The SQL views over a store's manifests and Parquet files."""

import glob
from importlib.resources import files
from pathlib import Path

import duckdb

from kpipe.system.writing import written_whole

# A view over files needs at least one to know its columns, so every store has empty ones.
_EMPTY_FILES = {
    "build/key=-/sentences-0.parquet": """
        sentence_id BIGINT, doc_id VARCHAR, title VARCHAR, url VARCHAR, revision_id BIGINT,
        position INTEGER, doc_offset INTEGER, text VARCHAR, words VARCHAR[], tags VARCHAR[],
        labels TINYINT[], weights FLOAT[],
        mentions STRUCT(stem VARCHAR, start_char INTEGER, end_char INTEGER, score DOUBLE)[],
        labelled_in VARCHAR""",
    "round/key=-/accepted.parquet": """
        round INTEGER, passage_id VARCHAR, phrase VARCHAR, type VARCHAR, start_char INTEGER,
        end_char INTEGER, score DOUBLE, text VARCHAR""",
    "build/key=-/documents-0.parquet": """
        doc_id VARCHAR, phrase VARCHAR, rank INTEGER, score DOUBLE, mention_count INTEGER""",
}


def connect(root: Path) -> duckdb.DuckDBPyConnection:
    """The views in a database of its own, in memory, so that it blocks no writer."""
    connection = duckdb.connect()
    connection.execute(f"SET enable_progress_bar = false; {_views(root)}")  # it would print among the rows
    return connection


def write(root: Path) -> Path:
    """Make `catalog.duckdb` anew. Clients that have the old one open keep reading it."""
    path = root / "catalog.duckdb"
    with written_whole(path) as partial, duckdb.connect(partial) as connection:
        for name, columns in _EMPTY_FILES.items():
            connection.execute(f"CREATE OR REPLACE TEMP TABLE empty ({columns})")
            with written_whole(root / "artifacts" / name) as empty:
                connection.table("empty").write_parquet(str(empty))
        connection.execute(_views(root))
    return path


def _views(root: Path) -> str:
    sql = files(__package__).joinpath("views.sql").read_text("utf-8")
    return sql.replace("$STORE", glob.escape(root.as_posix()).replace("'", "''"))
