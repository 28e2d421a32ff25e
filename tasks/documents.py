"""From users' own files to the documents that are to be labelled."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import regex

from kpipe.corpus.drops import Drop, Drops, drops_as_rows
from kpipe.corpus.texts import SCHEMA, repeated_id, write_parts
from kpipe.documents.reading import Columns, find_files, read_documents
from kpipe.errors import InputError
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.system.paths import as_text
from kpipe.tasks.stages import record_files, stage, step

_TABLE_CHARACTERS = 1_000_000
_MAX_NAMED_DROPS = 1000  # blank documents after these are counted without their ids


@dataclass(frozen=True)
class DocumentFiles:
    """Where a source's files lie. Paths are in no key: a `files` artefact stands for names and contents.

    Attributes:
        name: What messages call the source.
        files: Each file under the name that its documents' ids start with.
        unread: How many other files the source holds, by their endings.
    """

    name: str = field(compare=False)
    files: dict[str, Path] = field(compare=False, repr=False)
    unread: dict[str, int] = field(default_factory=dict)


@step
def find_documents(source: str) -> tuple[DocumentFiles, Artifact]:
    """List and hash the files of a path, folder or glob. Returns them, and the artefact that records them."""
    files, unread = find_files([source])
    name = as_text(Path(source).name)
    if Path(source).expanduser().is_file():
        files = {name: Path(source).expanduser()}
    return DocumentFiles(name, files, unread), record_files(name, files)


@stage("documents", version=2)
def read_corpus(draft: Draft, origin: Artifact, source: DocumentFiles, columns: Columns) -> None:
    """Store the documents that have text. Blank ones, and files in no known format, are counted as drops.

    Raises:
        InputError: A file cannot be read, no document has text, or two have the same id.
    """
    drops = Drops()

    def tables() -> Iterator[pa.Table]:
        rows, size = [], 0
        for order, document in enumerate(read_documents(source.files, columns)):
            if not regex.search(r"\S", document.text):
                detail = document.id if len(drops) < _MAX_NAMED_DROPS else ""
                drops[Drop("document", "no_text", detail)] += 1
                continue
            row = {"doc_order": order, "doc_id": document.id, "position": 0, "text": document.text}
            rows.append(row | document.shown_fields() | {"metadata": document.metadata()})
            size += len(document.text)
            if size > _TABLE_CHARACTERS:
                yield pa.Table.from_pylist(rows, SCHEMA)
                rows, size = [], 0
        yield pa.Table.from_pylist(rows, SCHEMA)

    draft.counts["texts"] = write_parts(tables(), draft.folder)
    if not draft.counts["texts"]:
        raise InputError(f"{source.name} holds no document with any text ({drops.total():,} without).")
    repeated = repeated_id(sorted(draft.folder.iterdir()), draft.scratch)
    if repeated is not None:
        raise InputError(
            f"{source.name} has several documents with the id {repeated!r}. "
            "Mend them, or name another `id_column`."
        )
    for ending, count in source.unread.items():
        drops[Drop("file", "unknown_format", ending)] = count
    draft.drops = drops_as_rows(drops)
