"""Writing one sheet, in which text is always text."""

import datetime
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter

from reviewer.arrays import to_numpy
from reviewer.errors import ReviewerError
from reviewer.language import later
from reviewer.reading.values import EXACT_IN_FLOAT, spell
from reviewer.writing.cells import cell_texts, is_plain

_MAX_ROWS = 1_048_576
_MAX_CELL_CHARACTERS = 32_767
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def check_fits(table: pa.Table) -> None:
    """Refuses a table that a sheet can't hold below a header, without the time that writing takes."""
    _check_row(len(table))
    for texts in (cell_texts(column) for column in table.columns if not is_plain(column.type)):
        sizes = to_numpy(pc.binary_length(texts).fill_null(0))
        for row in np.flatnonzero(sizes > _MAX_CELL_CHARACTERS).tolist():
            _check_text(row + 1, texts[row].as_py())


def write_sheet(rows: Iterable[Sequence[Any]], path: Path, name: str | None = None) -> None:
    # Built in memory, so that no copy of the text is left in the system's temporary folder.
    packed = io.BytesIO()
    book = xlsxwriter.Workbook(packed, {"in_memory": True, "remove_timezone": True, "use_zip64": True})
    sheet = book.add_worksheet(name and name[:31])
    formats = {kind: book.add_format({"num_format": code}) for kind, code in _TIME_FORMATS.items()}
    plain = book.add_format()
    for row, cells in enumerate(rows):
        _check_row(row)
        for column, cell in enumerate(cells):
            if isinstance(cell, bool):
                sheet.write_boolean(row, column, cell)
            elif isinstance(cell, float) or (isinstance(cell, int) and abs(cell) <= EXACT_IN_FLOAT):
                sheet.write_number(row, column, cell)
            elif type(cell) in formats:
                sheet.write_datetime(row, column, cell, formats[type(cell)])
            elif cell is not None and cell != "":
                _write_text(sheet, row, column, spell(cell), plain)
    book.close()
    path.write_bytes(packed.getbuffer())


def _check_row(row: int) -> None:
    if row >= _MAX_ROWS:
        raise ReviewerError(later("An Excel sheet holds {rows:,} rows at most. Choose another format.", rows=_MAX_ROWS))


def _check_text(row: int, text: str) -> None:
    length = len(text.encode("utf-16-le")) // 2  # To Excel an emoji is two characters.
    if length > _MAX_CELL_CHARACTERS:
        raise ReviewerError(
            later(
                "Row {row:,} has a text of {length:,} characters, and an Excel cell holds {limit:,}. "
                "Choose another format.",
                row=row + 1,
                length=length,
                limit=_MAX_CELL_CHARACTERS,
            )
        )


def _write_text(sheet: Any, row: int, column: int, text: str, plain: Any) -> None:
    _check_text(row, text)
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy this into the file as XML.
        sheet.write_rich_string(row, column, text[:1], plain, text[1:])
    else:
        sheet.write_string(row, column, text)
