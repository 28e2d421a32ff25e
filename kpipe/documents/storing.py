"""A source's documents as a corpus's texts. Only the files that an earlier corpus lacks are read.

The last file of texts has an index in its footer, which says what came of each source file. So the texts
themselves serve as the cache, and no other copy of a document outlives them.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import regex

from kpipe.corpus.drops import Drop, Drops
from kpipe.corpus.texts import DOCUMENT_SCHEMA, write_parts
from kpipe.documents import formats
from kpipe.documents.columns import Columns, Row
from kpipe.documents.reading import FileContent, read_files
from kpipe.system.hashing import hash_json
from kpipe.system.progress import counted

_INDEX_KEY = "kpipe.files"
_TABLE_CHARACTERS = 1_000_000
_TABLE_ROWS = 5000  # since their other columns take memory too
_MAX_NAMED_DROPS = 1000  # of each unit; those after them are counted without their names

_version = cache(version)


@dataclass
class _FileEntry:
    """What came of one source file."""

    first_row: int  # among the stored texts
    first_order: int  # the `doc_order` of its first document
    n_rows: int = 0
    blank_ids: dict[str, int] = field(default_factory=dict)  # of the documents with no text, with counts
    fault: str | None = None  # why it was passed over

    @property
    def n_documents(self) -> int:
        return self.n_rows + sum(self.blank_ids.values())


def reader_versions(files: Collection[Path]) -> dict[str, str]:
    """The versions of the libraries that shape the text of these files."""
    found = {formats.format_of(path) or formats.TEXT for path in files}
    return {name: _version(name) for each in found for name in each.libraries}


def file_keys(files: dict[str, Path], hashes: dict[Path, str], columns: Columns) -> dict[str, str]:
    """By each file's name, a hash of all that its documents depend on. `hashes` are of the contents."""
    settings = [asdict(columns), len(files) > 1, DOCUMENT_SCHEMA.names]
    return {
        name: hash_json([name, hashes[path], reader_versions([path]), settings])[:20]
        for name, path in files.items()
    }


class EarlierTexts:
    """The files of texts that `store_documents` wrote before, of which there may be none.

    Attributes:
        index: By the `file_keys` of their source files, what came of each.
    """

    def __init__(self, parts: list[Path]) -> None:
        footer = (pq.read_metadata(parts[-1]).metadata if parts else None) or {}
        index = json.loads(footer.get(_INDEX_KEY.encode(), "{}"))
        self.index = {key: _FileEntry(**entry) for key, entry in index.items()}
        self._parts = parts
        self._part: pa.Table
        self._seek_start()

    def rows(self, entry: _FileEntry) -> Iterator[Row]:
        """The stored rows of one source file. Asked for in order, each part is read once."""
        if entry.first_row < self._first_row:
            self._seek_start()
        start, end = entry.first_row, entry.first_row + entry.n_rows
        while start < end:
            while start >= self._first_row + len(self._part):
                self._first_row += len(self._part)
                self._part = pq.ParquetFile(next(self._next_parts)).read()
            rows = self._part.slice(start - self._first_row, end - start).to_pylist()
            yield from rows
            start += len(rows)

    def _seek_start(self) -> None:
        self._next_parts, self._first_row = iter(self._parts), 0
        self._part = DOCUMENT_SCHEMA.empty_table()


def store_documents(
    files: dict[str, Path],
    folder: Path,
    *,
    keys: dict[str, str],
    columns: Columns,
    optional: Collection[str],
    earlier: EarlierTexts,
) -> tuple[int, Drops]:
    """Write the documents that have text into `folder`. The result is the same whatever `earlier` holds.

    Args:
        files: Their paths, by their names.
        folder: Gets the files of texts.
        keys: The files' `file_keys`.
        columns: The columns that the user named.
        optional: The names of the files that are passed over if they cannot be read.
        earlier: Where to take the documents of unchanged files from.

    Returns:
        How many documents were written, and the blank ones and unreadable files that were not.

    Raises:
        InputError: As `read_files` does.
    """
    known = {name: earlier.index[key] for name, key in keys.items() if key in earlier.index}
    known = {name: entry for name, entry in known.items() if name in optional or not entry.fault}
    changed = {name: path for name, path in files.items() if name not in known}
    contents = read_files(changed, columns, among_several=len(files) > 1, optional=optional)
    entries: dict[str, _FileEntry] = {}

    def rows() -> Iterator[Row]:
        entry = _FileEntry(0, 0)
        for name in counted(files, "Reading", "files", len(files)):
            entry = entries[name] = _FileEntry(
                entry.first_row + entry.n_rows, entry.first_order + entry.n_documents
            )
            if name in known:
                yield from _copied_rows(earlier, known[name], entry)
            else:
                yield from _new_rows(next(contents), entry)

    n_rows = write_parts(_tables(rows()), folder)
    if n_rows:
        _write_index({keys[name]: entry for name, entry in entries.items()}, max(folder.iterdir()))
    return n_rows, _drops(entries)


def _copied_rows(earlier: EarlierTexts, old: _FileEntry, entry: _FileEntry) -> Iterator[Row]:
    entry.n_rows, entry.blank_ids, entry.fault = old.n_rows, old.blank_ids, old.fault
    for row in earlier.rows(old):
        yield row | {"doc_order": row["doc_order"] - old.first_order + entry.first_order}


def _new_rows(content: FileContent, entry: _FileEntry) -> Iterator[Row]:
    entry.fault = content.fault.cause if content.fault else None
    for order, document in enumerate(content.documents, entry.first_order):
        if regex.search(r"\S", document.text):
            entry.n_rows += 1
            row = {"doc_order": order, "doc_id": document.id, "position": 0, "text": document.text}
            yield row | document.shown_fields() | {"metadata": document.metadata()}
        else:
            blank_id = document.id if len(entry.blank_ids) < _MAX_NAMED_DROPS else ""
            entry.blank_ids[blank_id] = entry.blank_ids.get(blank_id, 0) + 1


def _tables(rows: Iterator[Row]) -> Iterator[pa.Table]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += len(row["text"])
        if size > _TABLE_CHARACTERS or len(batch) == _TABLE_ROWS:
            yield pa.Table.from_pylist(batch, DOCUMENT_SCHEMA)
            batch, size = [], 0
    yield pa.Table.from_pylist(batch, DOCUMENT_SCHEMA)


def _write_index(index: dict[str, _FileEntry], part: Path) -> None:
    table = pq.ParquetFile(part).read()
    with pq.ParquetWriter(
        part, DOCUMENT_SCHEMA, compression="zstd", use_dictionary=False, write_statistics=False
    ) as file:
        file.write_table(table)
        file.add_key_value_metadata(
            {_INDEX_KEY: json.dumps({key: asdict(each) for key, each in index.items()})}
        )


def _drops(entries: dict[str, _FileEntry]) -> Drops:
    drops, n_named = Drops(), Counter[str]()

    def add(unit: str, reason: str, name: str, count: int) -> None:
        n_named[unit] += 1
        drops[Drop(unit, reason, name if n_named[unit] <= _MAX_NAMED_DROPS else "")] += count

    for name, entry in entries.items():
        if entry.fault:
            add("file", entry.fault, name, 1)
        for blank_id, count in entry.blank_ids.items():
            add("document", "no_text", blank_id, count)
    return drops
