"""Writing one sheet, in which text is always text."""

import datetime
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import xlsxwriter

from reviewer.errors import ReviewerError
from reviewer.reading.values import EXACT_IN_FLOAT, spell

_MAX_ROWS = 1_048_576
_MAX_CELL_CHARACTERS = 32_767
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def write_sheet(rows: Iterable[Sequence[Any]], path: Path, name: str | None = None) -> None:
    # Built in memory, so that no copy of the text is left in the system's temporary folder.
    packed = io.BytesIO()
    book = xlsxwriter.Workbook(packed, {"in_memory": True, "remove_timezone": True, "use_zip64": True})
    sheet = book.add_worksheet(name and name[:31])
    formats = {kind: book.add_format({"num_format": code}) for kind, code in _TIME_FORMATS.items()}
    plain = book.add_format()
    for row, cells in enumerate(rows):
        if row >= _MAX_ROWS:
            raise ReviewerError(f"A sheet holds {_MAX_ROWS:,} rows at most. Write CSV or Parquet instead.")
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


def _write_text(sheet: Any, row: int, column: int, text: str, plain: Any) -> None:
    if len(text) > _MAX_CELL_CHARACTERS:
        raise ReviewerError(
            f"Row {row + 1:,} has a text of {len(text):,} characters, and an Excel cell holds "
            f"{_MAX_CELL_CHARACTERS:,}. Write CSV, JSONL or Parquet instead."
        )
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy this into the file as XML.
        sheet.write_rich_string(row, column, text[:1], plain, text[1:])
    else:
        sheet.write_string(row, column, text)
