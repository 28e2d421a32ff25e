"""Excel and OpenDocument workbooks. Each visible sheet with a text column is a table of documents."""

from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO
from zipfile import is_zipfile

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from kpipe.documents.columns import Columns, Row, distinct_names, plain_name
from kpipe.documents.delimited import find_header_row
from kpipe.documents.faults import UnreadableFileError, library_faults
from kpipe.documents.unpacking import check_zip
from kpipe.errors import InputError

_MAX_EXACT_NUMBER = 10**15  # Excel keeps 15 digits


def read(file: BinaryIO, name: str, columns: Columns) -> Iterator[Row]:
    """The rows of all such sheets, in order. A formula gives the value that was saved with it."""
    has_table, first_fault = False, f"{name} is empty."
    for number, sheet in enumerate(_sheets(file, name)):
        where = f"{name}, sheet {sheet.name!r}"
        rows = sheet.iter_rows(empty_as_none=True)
        as_text = ([_as_text(cell) for cell in row] for row in sheet.iter_rows(empty_as_none=True))
        header_number, header = find_header_row(as_text, where, columns)
        plain_names = list(map(plain_name, header))
        try:
            text_column = plain_names.index(columns.find_text(plain_names, where))
        except InputError as error:
            if set(plain_names) & set(columns.text_names):
                raise  # it has several, and the user must choose
            first_fault = str(error) if number == 0 else first_fault
            continue
        columns.wanted(header, where)
        has_table, names = True, distinct_names(header)
        for row in islice(rows, header_number, None):
            if any(_as_text(cell) for cell in row):
                cells = list(map(_typed, row))
                if not isinstance(cells[text_column], str):
                    cells[text_column] = _as_text(cells[text_column])
                yield dict(zip(names, cells, strict=True))
    if not has_table:
        raise UnreadableFileError(first_fault, "no_text_column")


def _sheets(file: BinaryIO, name: str) -> Iterator[CalamineSheet]:
    with library_faults(name, "workbook"):
        if is_zipfile(file):
            check_zip(file, name, is_table=True)
        file.seek(0)
        try:
            workbook = CalamineWorkbook.from_filelike(file)
        except PasswordError as error:
            raise UnreadableFileError(
                f"{name} is encrypted. Save it without its password.", "encrypted"
            ) from error
        for each in workbook.sheets_metadata:
            if each.typ == SheetTypeEnum.WorkSheet and each.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(each.name, load_merged_cells=False)
                if sheet.height:
                    yield sheet


def _typed(cell: object) -> object:
    """A workbook holds every number as a float, a year too."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _MAX_EXACT_NUMBER:
        return int(cell)
    return cell


def _as_text(cell: object) -> str:
    return "" if cell is None else str(_typed(cell)).strip()
