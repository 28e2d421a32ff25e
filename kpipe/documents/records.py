"""The rows of JSONL, CSV, TSV and Parquet files, as dictionaries, streamed."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from kpipe.errors import InputError

Row = dict[str, Any]

ID_NAMES = ("id", "doc_id", "document_id", "docid", "_id")
SHOWN_NAMES = ("title", "url")  # kept beside a document, and never taken for its text
MAX_LINES_ABOVE_HEADER = 30
MAX_CELL_CHARACTERS = 50_000_000
_BATCH_ROWS = 256


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """A column's name with letter case and spacing evened out: `Doc ID` as `doc_id`."""
    return re.sub(r"[\s-]+", "_", name.strip().strip('"').lower())


def _json_lines(path: Path, _: Sequence[str]) -> Iterator[Row]:
    with path.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield _json_row(_parse_json(line, f"{path}, line {number},"), f"{path}, line {number},")


def _json_array(path: Path, _: Sequence[str]) -> Iterator[Row]:
    rows = _parse_json(path.read_text("utf-8-sig"), f"{path} (for JSON lines, name it .jsonl)")
    return (_json_row(row, f"An item of {path}") for row in (rows if isinstance(rows, list) else [rows]))


def _parse_json(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not valid JSON: {error}.") from error


def _json_row(value: Any, where: str) -> Row:
    if not isinstance(value, dict):
        raise InputError(f"{where} is not a JSON object.")
    return {plain(key): field for key, field in value.items()}


def _parquet(path: Path, _: Sequence[str]) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        for batch in pq.ParquetFile(path).iter_batches(_BATCH_ROWS):
            yield from batch.rename_columns(list(map(plain, batch.schema.names))).to_pylist()
    except pa.ArrowInvalid as error:
        raise InputError(f"{path} is not a readable Parquet file: {error}") from error


def _delimited(path: Path, text_names: Sequence[str]) -> Iterator[Row]:
    """Every cell is text, so `007` stays `007`. Nothing is guessed but the header's line.

    DuckDB's and Arrow's readers lose the rows after an unclosed quote in silence; `csv` refuses them.
    """
    skipped, delimiter, header = _find_header(path, text_names)
    names = [plain(cell) for cell in header]
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{path} has two columns named {repeated[0]!r}, on line {skipped + 1}.")
    is_spaced = any(cell.startswith(" ") for cell in header[1:])
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(
            islice(file, skipped + 1, None), delimiter=delimiter, strict=True, skipinitialspace=is_spaced
        )
        line = skipped + 2
        try:
            for cells in reader:
                if "".join(cells[len(names) :]).strip():
                    raise csv.Error(
                        f"it has more cells than the header: is a {delimiter!r} in a text not quoted?"
                    )
                if "".join(cells).strip():
                    yield {name: cell for name, cell in zip_longest(names, cells, fillvalue="") if name}
                line = skipped + 2 + reader.line_num
        except csv.Error as error:
            raise InputError(
                f"{path} is not a well-formed table, in the row at line {line}: {error}"
            ) from error


def _find_header(path: Path, text_names: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's line number, separator and cells: the earliest line with the most known names."""
    with path.open(encoding="utf-8-sig") as file:
        lines = [line[:100_000] for line in islice(file, MAX_LINES_ABOVE_HEADER + 1)]
    splits = [
        (number, delimiter, next(csv.reader([line], delimiter=delimiter)))
        for number, line in enumerate(lines)
        for delimiter in ("\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|")
        if line.strip(",;|\t \n")
    ]
    if not splits:
        raise InputError(f"{path} is empty.")
    if "\0" in lines[0]:
        raise UnicodeError

    def likeness(split: tuple[int, str, list[str]]) -> tuple[int, int, int]:
        names = {plain(cell) for cell in split[2]}
        n_known = (
            len(names & {*text_names, *ID_NAMES, *SHOWN_NAMES}) if names & {*text_names, *ID_NAMES} else 0
        )
        return n_known, -split[0], len(split[2])

    return max(splits, key=likeness)


READERS: dict[str, Callable[[Path, Sequence[str]], Iterator[Row]]] = {
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".json": _json_array,
    ".csv": _delimited,
    ".tsv": _delimited,
    ".parquet": _parquet,
}
