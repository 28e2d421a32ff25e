"""The SQL views over a store's manifests and Parquet files."""

import glob
import json
from dataclasses import dataclass, is_dataclass
from importlib.resources import files
from pathlib import Path
from string import Template
from types import UnionType
from typing import TYPE_CHECKING, Any, get_args, get_origin

from kpipe.corpus.columns import (
    DOCUMENT_COLUMNS,
    DOCUMENT_PHRASE_COLUMNS,
    SENTENCE_COLUMNS,
    TERM_COLUMNS,
    Columns,
)
from kpipe.errors import InputError
from kpipe.storage.files import field_types
from kpipe.storage.manifests import Manifest
from kpipe.system.hashing import hash_json
from kpipe.system.writing import written_whole

if TYPE_CHECKING:
    import pyarrow as pa
    from duckdb import DuckDBPyConnection

ACCEPTED_COLUMNS: Columns = {
    "round": "INTEGER",
    "passage_id": "VARCHAR",
    "phrase": "VARCHAR",
    "type": "VARCHAR",
    "start_char": "INTEGER",
    "end_char": "INTEGER",
    "score": "DOUBLE",
    "text": "VARCHAR",
}

_CATALOG = "catalog.duckdb"
_CATALOG_HASH = "catalog.sha256"  # of the SQL that the catalog was made from
_SQL_FILES = ("views.sql", "terms.sql")
_SQL_TYPES = {str: "VARCHAR", int: "BIGINT", float: "DOUBLE", bool: "BOOLEAN"}


@dataclass(frozen=True)
class _Table:
    """The Parquet files that match `pattern`, in all artefacts of one kind."""

    kind: str
    pattern: str
    columns: Columns

    def empty_file(self, root: Path) -> Path:
        """Where its file with no rows lies. A view over files needs at least one."""
        return root / "artifacts" / self.kind / "key=-" / self.pattern.replace("*", "0")

    def has_files(self, root: Path) -> bool:
        """Whether the store has any. One of an earlier format that can only be read may have none."""
        return self.empty_file(root).exists() or any(root.glob(f"artifacts/{self.kind}/*/{self.pattern}"))


# By their placeholders in views.sql.
_TABLES = {
    "SENTENCE_FILES": _Table("build", "sentences-*.parquet", SENTENCE_COLUMNS),
    "DOCUMENT_PHRASE_FILES": _Table("build", "documents-*.parquet", DOCUMENT_PHRASE_COLUMNS),
    "DOCUMENT_FILES": _Table("build", "metadata-*.parquet", DOCUMENT_COLUMNS),
    "TERM_FILES": _Table("build", "terms-*.parquet", TERM_COLUMNS),
    "ACCEPTED_FILES": _Table("round", "accepted.parquet", ACCEPTED_COLUMNS),
}


def connect(root: Path) -> "DuckDBPyConnection":
    """The views of the store at `root`, in a database of their own in memory, which blocks no writer."""
    import duckdb

    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")  # it would print among the rows
    connection.execute(_views(root))
    return connection


def write(root: Path) -> Path:
    """Make the store's `catalog.duckdb` anew, and return its path. Open clients keep the old one."""
    import duckdb

    with written_whole(root / _CATALOG) as partial, duckdb.connect(partial) as connection:
        for table in _TABLES.values():
            with written_whole(table.empty_file(root)) as empty:
                connection.sql(_no_rows(table.columns)).write_parquet(str(empty))
        connection.execute(views := _views(root))
    with written_whole(root / _CATALOG_HASH) as partial:
        partial.write_text(hash_json(views))
    return root / _CATALOG


def check_path(root: Path) -> None:
    """Raise `InputError` if the views could not read a store at this path."""
    for folder in root.parts:
        if folder.lower().startswith(("content=", "filename=")):  # `read_blob` has no way to ignore these
            raise InputError(f"DuckDB would misread a store below a folder named {folder!r}: move {root}.")


def is_up_to_date(root: Path) -> bool:
    """Whether `catalog.duckdb` has this kpipe's views, and reads the store where it now lies."""
    if not (root / _CATALOG).exists() or not (root / _CATALOG_HASH).exists():
        return False
    return (root / _CATALOG_HASH).read_bytes() == hash_json(_views(root)).encode()


def arrow_schema(columns: Columns) -> "pa.Schema":
    """The schema with which to write Parquet files that have these columns."""
    import duckdb

    with duckdb.connect() as connection:
        return connection.sql(_no_rows(columns)).to_arrow_table().schema


def _no_rows(columns: Columns) -> str:
    nulls = ", ".join(f'NULL::{sql_type} AS "{name}"' for name, sql_type in columns.items())
    return f"SELECT {nulls} LIMIT 0"


def _views(root: Path) -> str:
    views, term_macros = (files(__package__).joinpath(name).read_text("utf-8") for name in _SQL_FILES)
    return term_macros + Template(views).substitute(
        {placeholder: _scan(root, table) for placeholder, table in _TABLES.items()},
        STORE=glob.escape(root.as_posix()).replace("'", "''"),
        MANIFEST=json.dumps(_json_structure(Manifest)),
    )


def _scan(root: Path, table: _Table) -> str:
    """A query for the table's rows, each with the `key` of its artefact.

    DuckDB takes every folder named `a=b` as a Hive partition. That lets it skip the artefacts that a query
    does not need, but a folder above the store would also replace a column of its name. So the columns
    are read under names that no folder can have.
    """
    if not table.has_files(root):
        return _no_rows({"key": "VARCHAR"} | table.columns)
    schema = ", ".join(
        f"'{name}': {{name: 'file/{name}', type: '{sql_type}', default_value: NULL}}"
        for name, sql_type in table.columns.items()
    )
    columns = ", ".join(f'"file/{name}" AS "{name}"' for name in table.columns)
    is_key_shadowed = any(folder.lower().startswith("key=") for folder in root.parts)
    # The files claim to be huge, so that a join looks up the names first and opens only those builds.
    return f"""
        SELECT {"key_of(filename)" if is_key_shadowed else "key"} AS key, {columns} FROM read_parquet(
            files_of('{table.kind}', '{table.pattern}'), schema = MAP {{{schema}}},
            hive_partitioning = {not is_key_shadowed}, hive_types_autocast = false,
            explicit_cardinality = 1000000000
        )"""


def _json_structure(annotation: Any) -> object:
    """A Python type, as DuckDB's `from_json` takes it."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is UnionType:  # `X | None`
        return _json_structure(arguments[0])
    if origin is list:
        return [_json_structure(arguments[0])]
    if origin is dict:
        return "JSON"
    if isinstance(annotation, type) and is_dataclass(annotation):
        return {name: _json_structure(field_type) for name, field_type in field_types(annotation).items()}
    return _SQL_TYPES[annotation]
