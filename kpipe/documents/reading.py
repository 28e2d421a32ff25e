"""Streaming documents from text files, folders, JSONL, CSV, TSV and Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from kpipe.documents import records
from kpipe.errors import InputError
from kpipe.system import paths

_TEXT_NAMES = ("text", "abstract", "body", "content", "document", "sentence", "description")
_PLAIN_SUFFIXES = (".txt", ".text", ".md", ".rst")


class Document(NamedTuple):
    id: str
    text: str
    fields: dict[str, Any]  # the row that it came from, by `records.plain` names


@dataclass(frozen=True)
class Columns:
    """The columns to read. One that is not given is found by its usual names, in any letter case."""

    text: str | None = None
    id: str | None = None

    @property
    def text_names(self) -> Sequence[str]:
        return [records.plain(self.text)] if self.text else _TEXT_NAMES


def find_files(sources: Iterable[str]) -> dict[str, Path]:
    """Each file under the name that its ids start with: its path below the folder that was given."""
    suffixes = (*_PLAIN_SUFFIXES, *records.READERS)
    sources, files = list(sources), {}
    for source in sources:
        for path in paths.expand(
            source, lambda path: path.suffix.lower() in suffixes, f"{', '.join(suffixes)} file"
        ):
            folder = Path(source).expanduser()
            is_below = len(sources) == 1 and folder.is_dir()
            files[(path.relative_to(folder) if is_below else path).as_posix()] = path
    return files


def read_documents(files: dict[str, Path], columns: Columns) -> Iterator[Document]:
    """A text file is one document, with its name as id. A row without an id takes its number."""
    for name, path in files.items():
        try:
            if reader := records.READERS.get(path.suffix.lower()):
                prefix = f"{name}:" if len(files) > 1 else ""
                yield from _rows(reader(path, columns.text_names), columns, name, prefix)
            else:
                yield Document(name, decode(path.read_bytes(), name), {})
        except UnicodeError as error:
            raise _not_text(name) from error


def decode(data: bytes, name: str) -> str:
    """Line ends stay as they are, so that offsets hold in the file."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeError as error:
        raise _not_text(name) from error
    if "\0" in text:
        raise _not_text(name)
    return text


def _not_text(name: str) -> InputError:
    return InputError(f"{name} is not UTF-8 text. Save it as UTF-8, in a text, JSONL, CSV or TSV file.")


def _rows(rows: Iterator[dict[str, Any]], columns: Columns, name: str, prefix: str) -> Iterator[Document]:
    text_key = id_key = None
    for number, row in enumerate(rows, 1):
        if text_key is None:
            text_key, id_key = _choose_columns(list(row), columns, name)
        if text_key not in row:
            raise InputError(f"{name}: row {number} has no {text_key!r}.")
        if not isinstance(text := "" if row[text_key] is None else row[text_key], str):
            raise InputError(f"{name}: in row {number}, {text_key!r} is not text but {text!r:.40}.")
        text.encode()  # JSON can hold half a surrogate pair, which is no text
        given = row.get(id_key or "")
        given = "" if given is None or not id_key else str(given).strip()
        yield Document(given or f"{prefix}{number}", text, row)


def _choose_columns(names: list[str], columns: Columns, file: str) -> tuple[str, str | None]:
    listed = f"Its columns are: {', '.join(names)}."
    if columns.id and records.plain(columns.id) not in names:
        raise InputError(f"{file} has no column {columns.id!r}. {listed}")
    id_key = (
        records.plain(columns.id) if columns.id else next((n for n in records.ID_NAMES if n in names), None)
    )
    found = [name for name in columns.text_names if name in names]
    if not found and not columns.text and id_key:
        found = [name for name in names if name not in (id_key, *records.SHOWN_NAMES)]
    if len(found) == 1 or "text" in found:
        return found[0] if len(found) == 1 else "text", id_key
    if columns.text:
        raise InputError(f"{file} has no column {columns.text!r}. {listed}")
    raise InputError(f"{file}: name the text column, with --text-column or `text_column`. {listed}")
