"""From users' own files to the documents that are to be labelled."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import regex

from kpipe.corpus.drops import Drop, Drops, drops_as_rows
from kpipe.corpus.texts import SCHEMA, repeated_id, write_parts
from kpipe.documents.reading import Columns, find_files, read_documents
from kpipe.documents.records import SHOWN_NAMES
from kpipe.errors import InputError
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.tasks.stages import record_files, stage, step

_TABLE_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class DocumentFiles:
    """Where the files lie. Their `source` artefact stands for their names, which give ids, and contents."""

    name: str = field(compare=False)
    files: dict[str, Path] = field(compare=False, repr=False)


@step
def find_documents(source: str) -> tuple[DocumentFiles, Artifact]:
    files, name = find_files([source]), Path(source).name
    if Path(source).expanduser().is_file():
        files = {name: Path(source).expanduser()}
    return DocumentFiles(name, files), record_files(name, files)


@stage("documents", version=1)
def read_corpus(draft: Draft, origin: Artifact, source: DocumentFiles, columns: Columns) -> None:
    drops = Drops()

    def tables() -> Iterator[pa.Table]:
        rows, size = [], 0
        for order, document in enumerate(read_documents(source.files, columns)):
            if not regex.search(r"\S", document.text):
                drops[Drop("document", "no_text", document.id if len(drops) < 1000 else "")] += 1
                continue
            shown = {key: str(value) for key in SHOWN_NAMES if (value := document.fields.get(key))}
            rows.append(
                {"doc_order": order, "doc_id": document.id, "position": 0, "text": document.text, **shown}
            )
            if (size := size + len(document.text)) > _TABLE_CHARACTERS:
                yield pa.Table.from_pylist(rows, SCHEMA)
                rows, size = [], 0
        yield pa.Table.from_pylist(rows, SCHEMA)

    draft.counts["texts"] = write_parts(tables(), draft.folder)
    if not draft.counts["texts"]:
        raise InputError(f"{source.name} holds no document with any text ({drops.total():,} without).")
    if (repeated := repeated_id(sorted(draft.folder.iterdir()), draft.scratch)) is not None:
        raise InputError(
            f"{source.name} has several documents with the id {repeated!r}. "
            "Mend them, or name another `id_column`."
        )
    draft.drops = drops_as_rows(drops)
