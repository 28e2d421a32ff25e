"""From users' own files to the documents that are to be labelled."""

import errno
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from kpipe.corpus.drops import Drop, Drops, describe_drops, drops_as_rows
from kpipe.corpus.texts import repeated_id
from kpipe.documents.reading import Columns, find_files, read_files
from kpipe.documents.storing import EarlierTexts, file_keys, reader_versions, store_documents
from kpipe.errors import InputError
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.files import DamagedFileError
from kpipe.storage.store import Store
from kpipe.system.paths import as_text
from kpipe.system.urls import hide_credentials
from kpipe.tasks.stages import RecordedFiles, record_files, stage, step

_VERSION = 4
_N_EARLIER = 8  # how many of the latest corpora from sources of the same name are tried for reuse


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


@dataclass(frozen=True, kw_only=True)
class FoundDocuments(DocumentFiles):
    """The files of a user's documents.

    Attributes:
        optional: The names of those that are passed over if they cannot be read.
        readers: The versions of the libraries that read them, so that another version gives another key.
    """

    optional: frozenset[str] = field(compare=False, repr=False)
    readers: dict[str, str]


@step
def find_documents(source: str) -> tuple[FoundDocuments, RecordedFiles]:
    """List and hash the files of a path, folder, glob or URL. Returns them, and the artefact for them."""
    files, unread, optional = find_files([source])
    name = as_text(Path(hide_credentials(source)).name)
    if not optional:  # the source is one file
        files = {name: next(iter(files.values()))}
    found = FoundDocuments(name, files, unread, optional=optional, readers=reader_versions(files.values()))
    return found, record_files(name, files)


@stage("documents", version=_VERSION)
def read_corpus(draft: Draft, origin: RecordedFiles, source: FoundDocuments, columns: Columns) -> None:
    """Store the documents that have text. Blank ones, and files that cannot be read, are counted as drops.

    Raises:
        InputError: A file that was named cannot be read, no document has text, or two have the same id.
    """
    keys = file_keys(source.files, origin.hashes, columns)
    try:
        earlier = _earlier_texts(Store(origin.root), source.name, set(keys.values()))
        draft.counts["texts"], drops = store_documents(
            source.files, draft.folder, keys=keys, columns=columns, optional=source.optional, earlier=earlier
        )
    except FileNotFoundError as error:  # `kpipe gc` has taken the earlier texts; the task is tried again
        raise OSError(errno.ESTALE, str(error)) from error
    if not draft.counts["texts"]:
        raise _no_text(source, columns, drops)
    repeated = repeated_id(sorted(draft.folder.iterdir()), draft.scratch)
    if repeated is not None:
        raise InputError(
            f"{source.name} has several documents with the id {repeated!r}. "
            "Mend them, or name another `id_column`."
        )
    for ending, count in source.unread.items():
        drops[Drop("file", "unknown_format", ending)] = count
    draft.drops = drops_as_rows(drops)


def _no_text(source: FoundDocuments, columns: Columns, drops: Drops) -> InputError:
    """The error for a source that gave nothing. It tells in full what is wrong with the first bad file."""
    message = f"{source.name} holds no document with any text. Left out: {describe_drops(drops)}."
    name = next((drop.detail for drop in drops if drop.unit == "file"), None)
    if name is None:
        return InputError(message)
    (content,) = read_files({name: source.files[name]}, columns, among_several=False, optional=[name])
    return InputError(f"{message} {content.fault}")


def _earlier_texts(store: Store, source_name: str, keys: set[str]) -> EarlierTexts:
    """The stored texts that have the most of these files.

    They are not pinned: a run that then failed would keep `kpipe gc` from deleting what its source has lost.
    """
    alike = []
    for texts in store.artifacts("documents"):
        with suppress(DamagedFileError):
            if texts.manifest.version == _VERSION and texts.manifest.notes["source"]["name"] == source_name:
                alike.append(texts)
    latest = sorted(alike, key=lambda texts: texts.manifest.created_at)[-_N_EARLIER:]
    candidates = (EarlierTexts(texts.files()) for texts in filter(Artifact.is_whole, latest))
    return max(candidates, key=lambda texts: len(keys & texts.index.keys()), default=EarlierTexts([]))
