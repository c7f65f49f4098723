"""One sheet of an Excel workbook."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from reviewer.errors import ReviewerError
from reviewer.reading.batch import Batch
from reviewer.reading.header import SEARCHED_ROWS, column_names, find_header, title_notes
from reviewer.reading.limits import MAX_SHEET_CELLS, MAX_UNSTREAMED_MB, MB
from reviewer.reading.names import find, is_known, listed
from reviewer.reading.options import Source
from reviewer.reading.values import EXACT_IN_FLOAT, column_of, named_table, spell

Rows = list[list[Any]]
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def read_spreadsheet(source: Source, wanted: Sequence[str]) -> Iterator[Batch]:
    try:
        _check_size(source)
        with Path(source.path).open("rb") as file:
            sheet, rows, notes = _choose_sheet(CalamineWorkbook.from_filelike(file), source, wanted)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ReviewerError(
            f"{source.name} is not a readable xlsx workbook ({error}). Save it again without a password, "
            "or give its real --format."
        ) from None
    head = _spelled(rows[: SEARCHED_ROWS + max(source.header_row or 0, 0)])
    header_row = find_header(head, source, wanted)
    source = replace(source, sheet=sheet, header_row=header_row)
    records = [row for row in rows[header_row:] if any(map(_is_filled, row))]
    columns = [
        (name, column_of([_value(row[index]) for row in records]))
        for index, name in enumerate(column_names(head, header_row))
    ]
    table = named_table(columns, len(records))
    yield Batch(source, table, records, notes=notes + title_notes(head, source), before=rows[:header_row])


def _check_size(source: Source) -> None:
    with zipfile.ZipFile(source.path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNSTREAMED_MB * MB:
            raise ReviewerError(f"{source.name} unpacks to over {MAX_UNSTREAMED_MB} MB. Save it as CSV.")
        for name in (name for name in archive.namelist() if "worksheets/" in name):
            with archive.open(name) as sheet:
                last = _LAST_CELL.search(sheet.read(4096))
            if last and reduce(lambda n, c: n * 26 + c - 64, last[1], 0) * int(last[2]) > MAX_SHEET_CELLS:
                raise ReviewerError(
                    f"{source.name} has a sheet that spans over {MAX_SHEET_CELLS:,} cells. "
                    "Delete the unused rows and columns, or save it as CSV."
                )


def _choose_sheet(book: CalamineWorkbook, source: Source, wanted: Sequence[str]) -> tuple[str, Rows, list[str]]:
    """The sheet asked for, or else the first visible one that has the most known column names."""
    if source.sheet is not None:
        name = find(source.sheet, book.sheet_names)
        if name is None:
            raise ReviewerError(
                f"{source.name} has no sheet {source.sheet!r}. Give --sheet one of {listed(book.sheet_names)}."
            )
        return name, _rows(book, name), []
    visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    sheets = {name: rows for name in visible if (rows := _rows(book, name))}
    if not sheets:
        return book.sheet_names[0], [], []
    name = max(sheets, key=lambda name: _known_names(sheets[name], wanted))
    others = [other for other in sheets if other != name]
    note = f"{source.name}: sheet {name!r} was read, and not {listed(others)}. For another, give --sheet."
    return name, sheets[name], [note] if others else []


def _known_names(rows: Rows, wanted: Sequence[str]) -> int:
    return max(sum(is_known(cell, wanted) for cell in row) for row in _spelled(rows[:SEARCHED_ROWS]))


def _rows(book: CalamineWorkbook, name: str) -> Rows:
    """A cell merged downwards is in each of its rows, which then stay whole if the top one is removed."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    rows: Rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and any(map(_is_filled, row)):
                row[left] = rows[top][left]
    return rows


def _spelled(rows: Rows) -> list[list[str]]:
    return [[spell(cell) for cell in row] for row in rows]


def _is_filled(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def _value(cell: Any) -> Any:
    """Excel keeps every number as a float, and has no null."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) <= EXACT_IN_FLOAT:
        return int(cell)
    return None if cell == "" else cell
