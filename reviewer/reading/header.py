"""Finding the header of a CSV file or a sheet below titles and blank rows."""

import re
from collections import Counter
from collections.abc import Sequence

from reviewer.errors import ReviewerError
from reviewer.reading.names import is_known
from reviewer.reading.options import Source
from reviewer.reading.values import check_width, distinct_names

SEARCHED_ROWS = 40
_LOOKS_LIKE_DATA = re.compile(r"-?[\d.]+|.{50,}|[^\x00-\x7f]{15,}|.*[.。!！?？]|(\S+\s+){5,}\S+", re.DOTALL)


def find_header(rows: Sequence[Sequence[str]], source: Source, wanted: Sequence[str]) -> int:
    """The header's row, counted from 1, or 0 for none."""
    filled = [number for number, row in enumerate(rows, 1) if _width(row)]
    if source.header_row is not None:
        if source.header_row and source.header_row not in filled:
            raise ReviewerError(f"{source.name} has no header in row {source.header_row}. Check --header-row.")
        return source.header_row
    if not filled:
        return 0
    known = {number: sum(is_known(cell, wanted) for cell in set(rows[number - 1])) for number in filled}
    usual = max(Counter(_width(rows[n - 1]) for n in filled).items(), key=lambda each: each[::-1])[0]
    full = next(number for number in filled if _width(rows[number - 1]) > usual // 2)
    # Below the first full row, one known name is more likely a value, such as the label "question".
    top = filled[:3][-1] if usual == 1 else full
    named = [number for number in filled if known[number] > (number > top)]
    if named:
        grouped = full < len(rows) and _width(rows[full - 1]) < _width(rows[full])  # Headings over groups of columns.
        upper = [number for number in named if number <= max(full + grouped, named[0])]
        return max(upper, key=known.__getitem__)
    if _is_numbering(rows[filled[0] - 1]):
        return filled[0]
    if any(_LOOKS_LIKE_DATA.fullmatch(cell.strip()) for cell in rows[full - 1]):
        raise ReviewerError(
            f"{source.name}: row {full} looks like data, not column names. "
            "Give --header-row 0 if there is no header, or else the header's row number."
        )
    return full


def column_names(rows: Sequence[Sequence[str]], header_row: int) -> list[str]:
    cells = rows[header_row - 1] if header_row else [""] * next((len(row) for row in rows if _width(row)), 0)
    check_width(len(cells))
    return distinct_names([cell.strip() for cell in cells])


def title_notes(rows: Sequence[Sequence[str]], source: Source) -> list[str]:
    if not source.header_row or not any(map(_width, rows[: source.header_row - 1])):
        return []
    return [f"{source.name}: the header is row {source.header_row}, below a title. If not, give --header-row."]


def _is_numbering(row: Sequence[str]) -> bool:
    """Such as `0,1,2`, which pandas writes for columns without names."""
    return [cell for cell in row if cell] == [str(number) for number in range(_width(row))]


def _width(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
