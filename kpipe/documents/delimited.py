"""CSV and TSV files. Every cell is text, so `007` stays `007`.

DuckDB's and Arrow's readers lose the rows after an unclosed quote in silence; `csv` refuses them.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO, NamedTuple, TextIO

from kpipe.documents.columns import Columns, Row, distinct_names, plain_name
from kpipe.documents.decoding import decoded, not_text
from kpipe.documents.faults import UnreadableFileError
from kpipe.errors import InputError

MAX_LINES_ABOVE_HEADER = 30
MAX_CELL_CHARACTERS = 50_000_000

# A TSV row from a program that quotes: a cell with any quotation mark is wholly inside a pair of them.
_WELL_QUOTED_CELL = r'(?:"(?:[^"]++|"")*+"|[^"\t]*+)'
_WELL_QUOTED_ROW = re.compile(rf"{_WELL_QUOTED_CELL}(?:\t{_WELL_QUOTED_CELL})*+[\r\n]*")
# Such a cell holds a quotation mark, a tab, a line break, or a comma, which Excel quotes even in a TSV.
_CELL_THAT_NEEDS_QUOTES = re.compile(r'(?:^|\t)"[^"\t\r\n,]*+(?:""|[^"])')
# One blank makes pandas write a whole column of integers as floats, such as `101.0`.
_WHOLE_FLOAT_OR_BLANK = re.compile(r"(?:-?(?:0|[1-9]\d*)\.0)?")


@dataclass(frozen=True)
class _Header:
    line: int  # from 1
    separator: str
    cells: list[str]

    @property
    def names(self) -> list[str]:
        """The columns' plain names, less the empty ones at the end."""
        names = list(map(plain_name, self.cells))
        while names and not names[-1]:
            names.pop()
        return names

    @property
    def written_names(self) -> list[str]:
        """The same columns' names as the file has them, without the space or quotes around them."""
        return distinct_names([cell.strip().strip('"') for cell in self.cells[: len(self.names)]])

    def has_any(self, names: Iterable[str]) -> bool:
        return not set(self.names).isdisjoint(names)


class _Record(NamedTuple):
    line: int  # where it starts
    cells: list[str]
    source: list[str]  # its lines, as they stand in the file


def _malformed(name: str, line: int, cause: object) -> UnreadableFileError:
    return UnreadableFileError(f"{name} is not a well-formed table, in the row at line {line}: {cause}")


def read_csv(file: BinaryIO, name: str, columns: Columns) -> Iterator[Row]:
    """The rows of a table whose cells are quoted where they need it."""
    with decoded(file, name) as lines:
        header = _find_header(lines, name, columns, ",;\t|")
        yield from _read(lines, header, name, columns, is_quoted=True)


def read_tsv(file: BinaryIO, name: str, columns: Columns) -> Iterator[Row]:
    """The rows of a table that may be quoted, as by a spreadsheet, or not, as by `cut` or a database.

    The whole file is read once before, to tell which.
    """
    with decoded(file, name) as lines:
        header = _find_header(lines, name, columns, "\t,;|")
        is_quoted = header.separator != "\t" or _is_quoted(lines, header, name)
        yield from _read(lines, header, name, columns, is_quoted=is_quoted)


def find_header_row(rows: Iterable[list[str]], name: str, columns: Columns) -> tuple[int, list[str]]:
    """The header among a sheet's rows, by the rules for a CSV file: its number from 1, and its cells."""
    top = enumerate(islice(rows, MAX_LINES_ABOVE_HEADER + 1), 1)
    candidates = [_Header(number, ",", cells) for number, cells in top if any(cells)]
    if not candidates:
        return 0, []
    header = _choose_header(candidates, columns, name)
    return header.line, header.cells


def _read(lines: TextIO, header: _Header, name: str, columns: Columns, *, is_quoted: bool) -> Iterator[Row]:
    def rows() -> Iterator[Row]:
        return _rows(_records(lines, header, name, is_quoted=is_quoted), header, name)

    where = f"{name}, with its header on line {header.line}"
    columns.wanted(header.names, f"{where},")
    columns.find_text(header.names, where)
    written = dict(zip(header.names, header.written_names, strict=True))
    plain_id_column = columns.find_id(header.names)
    id_column = written[plain_id_column] if plain_id_column else None
    if id_column and all(_WHOLE_FLOAT_OR_BLANK.fullmatch(row[id_column]) for row in rows()):
        return (row | {id_column: row[id_column].removesuffix(".0")} for row in rows())
    return rows()


def _find_header(lines: TextIO, name: str, columns: Columns, separators: str) -> _Header:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    top = list(islice(lines, MAX_LINES_ABOVE_HEADER + 1))
    if top and "\0" in top[0]:
        raise not_text(name)
    candidates = []
    for number, line in enumerate(top, 1):
        if line.strip(f'{separators}"\r\n '):
            candidates.append(_as_header(number, line, columns, separators, name))
        if line.count('"') % 2 and candidates:
            break  # the next lines may be the inside of a quoted cell
    if not candidates:
        raise UnreadableFileError(f"{name} is empty.")
    return _choose_header(candidates, columns, name)


def _as_header(number: int, line: str, columns: Columns, separators: str, name: str) -> _Header:
    """The line, split at the separator that shows a text column, or else gives the most cells."""
    try:
        splits = [_Header(number, mark, next(csv.reader([line], delimiter=mark))) for mark in separators]
    except csv.Error as error:
        raise _malformed(name, number, error) from error
    return max(splits, key=lambda split: (split.has_any(columns.text_names), len(split.cells)))


def _choose_header(lines: list[_Header], columns: Columns, name: str) -> _Header:
    """The first line, unless it is plainly a title above a line that names the text column."""
    first = lines[0]
    later = [line for line in lines[1:] if line.has_any(columns.text_names)]
    if not later or not _has_only_titles_above(later[0], lines[: lines.index(later[0])], columns):
        return first
    if not first.has_any(columns.text_names):
        return later[0]
    if len(first.names) == 1 and later[0].has_any(columns.id_names):
        raise InputError(
            f"{name}: both line {first.line} and line {later[0].line} look like its header. "
            f"Remove the lines above the header, or put the text of line {later[0].line} in quotes."
        )
    return first


def _has_only_titles_above(header: _Header, above: list[_Header], columns: Columns) -> bool:
    """Whether the lines above cannot be a header and rows themselves."""
    are_single_cells = all(len(line.names) <= 1 for line in above)
    if are_single_cells and len(header.names) > 1:
        return True
    are_comments = all(line.cells[0].startswith(("#", "sep=")) for line in above)
    is_one_block = above[-1].line - above[0].line == len(above) - 1
    is_set_apart = are_comments or (is_one_block and above[-1].line < header.line - 1)
    return is_set_apart and (are_single_cells or header.has_any(columns.id_names))


def _is_quoted(lines: TextIO, header: _Header, name: str) -> bool:
    """Whether a program that quotes cells wrote these TSV lines. If not, quotation marks are text."""
    some_cell_needs_quotes, every_row_has_quotes = False, True
    joined: _Record | None = None
    try:
        for record in _records(lines, header, name, is_quoted=True):
            source = "".join(record.source)
            if '"' not in source:
                every_row_has_quotes = every_row_has_quotes and source.isspace()
                continue
            if not _WELL_QUOTED_ROW.fullmatch(source):
                return False
            if _CELL_THAT_NEEDS_QUOTES.search(source):
                some_cell_needs_quotes = True
            if not joined and _may_be_several_rows(record, header):
                joined = record
    except UnreadableFileError:
        return False
    if joined:
        raise InputError(
            f"{name}: lines {joined.line} to {joined.line + len(joined.source) - 1} may be several rows, "
            "or one with a quoted cell. If its cells are quoted, name it .csv. If not, convert it to JSONL."
        )
    return some_cell_needs_quotes or every_row_has_quotes


def _may_be_several_rows(record: _Record, header: _Header) -> bool:
    """As when one row opens with a quotation mark, and a later one ends in `15"`."""
    ends = record.source[0], record.source[-1]
    return len(record.source) > 1 and all(line.count("\t") + 1 >= len(header.names) for line in ends)


def _records(lines: TextIO, header: _Header, name: str, *, is_quoted: bool) -> Iterator[_Record]:
    """The records below the header, from the start of the file."""
    lines.seek(0)
    source: list[str] = []

    def noted_lines() -> Iterator[str]:
        for line in islice(lines, header.line, None):
            source.append(line)
            yield line

    reader = csv.reader(
        noted_lines(),
        delimiter=header.separator,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=any(cell.startswith(" ") for cell in header.cells[1:]),
        strict=True,
    )
    line = header.line + 1
    try:
        for cells in reader:
            yield _Record(line, cells, source.copy())
            line += len(source)
            source.clear()
    except csv.Error as error:
        raise _malformed(name, line, error) from error


def _rows(records: Iterable[_Record], header: _Header, name: str) -> Iterator[Row]:
    names = header.written_names
    for line, cells, _ in records:
        if not "".join(cells).strip() or _repeats_header(cells, header):
            continue
        if "".join(cells[len(names) :]).strip():
            cause = f"it has more cells than the header: is a {header.separator!r} in a text not quoted?"
            raise _malformed(name, line, cause)
        if len(cells) < len(names):
            cause = "it has fewer cells than the header: is a line break in a text not quoted?"
            raise _malformed(name, line, cause)
        yield dict(zip(names, cells, strict=False))


def _repeats_header(cells: list[str], header: _Header) -> bool:
    """As where `cat` has joined several files. In a table of one column, such a row may be a text."""
    return len(cells) > 1 and [cells[0].removeprefix("\ufeff"), *cells[1:]] == header.cells
