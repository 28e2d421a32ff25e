"""Streaming documents from files in any of the `formats`, on all cores."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

from kpipe.documents import formats
from kpipe.documents.columns import Columns
from kpipe.documents.decoding import decode
from kpipe.documents.document import Document
from kpipe.documents.faults import UnreadableFileError
from kpipe.documents.finding import FoundFiles, find_files
from kpipe.documents.tables import table_documents
from kpipe.documents.unpacking import unpacked

__all__ = [
    "Columns",
    "Document",
    "FileContent",
    "FoundFiles",
    "decode",
    "find_files",
    "read_documents",
    "read_files",
    "read_stream",
]

# What a worker is handed at once. Less than this in all is not worth starting one.
_BATCH_FILES = 16
_BATCH_BYTES = 500_000
_SMALL_TABLE_BYTES = 1_000_000


class FileContent(NamedTuple):
    """A file's documents, or else the `fault` for which it is passed over."""

    name: str
    documents: Iterable[Document]
    fault: UnreadableFileError | None = None


def read_documents(files: dict[str, Path], columns: Columns) -> Iterator[Document]:
    """Stream the documents of `files`, as `find_files` names them. An unknown ending means plain text.

    A file that is one document has its name as id. A table's row has its id column, or else its number.

    Raises:
        InputError: A file cannot be read for sure. The message names it, and the cause.
    """
    for content in read_files(files, columns, among_several=len(files) > 1):
        yield from content.documents


def read_files(
    files: dict[str, Path], columns: Columns, *, among_several: bool, optional: Collection[str] = ()
) -> Iterator[FileContent]:
    """As `read_documents`, file by file and in order. Formatted files are read ahead, on all cores.

    Args:
        files: Their paths, by their names.
        columns: The columns that the user named.
        among_several: Whether a row with no id gets its file's name before its number.
        optional: The files whose `UnreadableFileError` is given as their `fault`, and not raised. Of
            such a file come all the documents or none.
    """
    formatted = _read_on_all_cores({name: path for name, path in files.items() if _format(path).is_formatted})
    for name, path in files.items():
        id_prefix = f"{name}:" if among_several else ""
        if _format(path).is_formatted:
            content = next(formatted)
        elif name in optional:
            content = _read_all_or_none(name, path, columns, id_prefix)
        else:
            content = FileContent(name, _read_file(name, path, columns, id_prefix))
        if content.fault and name not in optional:
            raise content.fault
        yield content


def read_stream(
    file: BinaryIO, name: str, file_format: formats.DocumentFormat, columns: Columns, id_prefix: str = ""
) -> Iterator[Document]:
    """Stream the documents of one open file. `id_prefix` goes before the number of a row with no id."""
    rows = file_format.read(file, name, columns)
    if file_format.is_table:
        return table_documents(rows, name, columns, id_prefix)
    return (Document(name, row["text"], row) for row in rows)


def _format(path: Path) -> formats.DocumentFormat:
    return formats.format_of(path) or formats.TEXT


def _read_file(name: str, path: Path, columns: Columns, id_prefix: str) -> Iterator[Document]:
    file_format = _format(path)
    with ExitStack() as stack:
        file: BinaryIO = stack.enter_context(path.open("rb"))
        if compression := formats.compression_of(path):
            file = stack.enter_context(unpacked(file, name, compression, is_table=file_format.is_streamed))
            if not file_format.is_streamed:
                file = BytesIO(file.read())
        yield from read_stream(file, name, file_format, columns, id_prefix)


def _read_all_or_none(name: str, path: Path, columns: Columns, id_prefix: str) -> FileContent:
    """A large table is read twice, since its damage may lie at its end and it need not fit in memory."""
    documents = _read_file(name, path, columns, id_prefix)
    try:
        if not _format(path).is_table or path.stat().st_size <= _SMALL_TABLE_BYTES:
            return FileContent(name, list(documents))
        deque(documents, maxlen=0)
    except UnreadableFileError as fault:
        return FileContent(name, [], fault)
    return FileContent(name, _read_file(name, path, columns, id_prefix))


def _read_on_all_cores(files: dict[str, Path]) -> Iterator[FileContent]:
    from kpipe.system.parallel import map_on_processes, n_cores

    n_workers = n_cores() if len(files) > 1 and n_cores() > 1 else 0
    # A worker may be left from an earlier call, with another working folder.
    absolute = {name: path.absolute() for name, path in files.items()}
    yield from chain.from_iterable(map_on_processes(_read_batch, _batches(absolute), n_workers))


def _batches(files: dict[str, Path]) -> Iterator[dict[str, Path]]:
    batch, size = {}, 0
    for name, path in files.items():
        batch[name] = path
        size += path.stat().st_size
        if len(batch) == _BATCH_FILES or size >= _BATCH_BYTES:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def _read_batch(files: dict[str, Path]) -> list[FileContent]:
    return [_read_all_or_none(name, path, Columns(), "") for name, path in files.items()]
