"""JSON Lines.

Arrow parses a block when its rows all fit the types seen in a sample. The types are always spelled out,
since Arrow's own inference turns date-like strings into timestamps and long integers into floats. Any
other block goes through Python's parser line by line, which can also say which line is bad.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from reviewer.arrays import to_numpy
from reviewer.reading.batch import BadRow, Batch
from reviewer.reading.decoding import arrow_stream, cut, decode, line_offsets, read_blocks
from reviewer.reading.limits import MAX_NESTING, MB
from reviewer.reading.options import Skipped, Source
from reviewer.reading.values import EXACT_IN_FLOAT, column_of, flatten, is_list, table_of_objects

TOO_DEEP = f"lists and objects are nested over {MAX_NESTING} levels deep"
_SAMPLE_ROWS = 64
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def read_jsonl(source: Source, batch_bytes: int) -> Iterator[Batch]:
    first_line = 1
    for block in read_blocks(source, batch_bytes):
        offsets = line_offsets(block, source)
        yield _parse_by_arrow(block, offsets, source) or _parse_by_line(block, offsets, source, first_line)
        first_line += len(offsets) - 1


def _parse_by_arrow(block: bytes, offsets: np.ndarray, source: Source) -> Batch | None:
    first_bytes = np.frombuffer(block, np.uint8)[offsets[:-1]]
    filled = first_bytes == ord("{")
    blank = (np.diff(offsets) <= 2) & np.isin(first_bytes, (10, 13))
    if not filled.any() or not (filled | blank).all():  # Arrow crashes on a line that is just `null`.
        return None
    records = cut(block, offsets, filled)
    longest = int(np.diff(offsets).max())
    spread = list(range(0, len(records), max(len(records) // _SAMPLE_ROWS, min(len(records), 16))))
    table = _read_like(block, longest, records, spread, source)
    if table is None:
        table = _read_like(block, longest, records, spread + _one_of_each_width(records), source)
    if table is None or len(table) != len(records) or any(map(_may_be_rounded, table.columns)):
        return None
    return Batch(source, table, records)


def _one_of_each_width(records: pa.Array) -> list[int]:
    """Rows that differ in their number of keys and of nulls, which is how a rare field shows."""
    keys, nulls = (to_numpy(pc.count_substring_regex(records, mark)) for mark in ('":', "null"))
    return np.unique(keys << 32 | nulls, return_index=True)[1][: 4 * _SAMPLE_ROWS].tolist()


def _read_like(block: bytes, longest: int, records: pa.Array, rows: list[int], source: Source) -> pa.Table | None:
    """The block in the types of some of its rows, or None if it doesn't fit them."""
    try:
        kind = column_of([parse_row(decode(records[row].as_py(), source)) for row in sorted(rows)]).type
        if not pa.types.is_struct(kind):
            return None
        table = pyarrow.json.read_json(
            arrow_stream(block),
            pyarrow.json.ReadOptions(block_size=max(MB, 2 * longest)),
            pyarrow.json.ParseOptions(pa.schema(_readable(kind)), unexpected_field_behavior="error"),
        )
        table.validate(full=True)
    except (pa.ArrowException, BadRow):
        return None
    return flatten(table)


def _readable(kind: pa.DataType) -> pa.DataType:
    """The same type with the kind of list that Arrow's parser can fill."""
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _readable(field.type)) for field in kind])
    return pa.list_(_readable(kind.value_type)) if is_list(kind) else kind


def _may_be_rounded(column: pa.ChunkedArray) -> bool:
    if is_list(column.type):
        return _may_be_rounded(pc.list_flatten(column))
    if pa.types.is_struct(column.type):
        return any(map(_may_be_rounded, column.flatten()))
    return pa.types.is_floating(column.type) and (pc.max(pc.abs(column)).as_py() or 0) >= EXACT_IN_FLOAT


def _parse_by_line(block: bytes, offsets: np.ndarray, source: Source, first_line: int) -> Batch:
    rows, skipped = [], []
    good = np.zeros(len(offsets) - 1, bool)
    for index, line in enumerate(cut(block, offsets).to_pylist()):
        try:
            # Files joined with `cat` keep their byte order marks, and DOS tools end a file with Ctrl-Z.
            if text := decode(line, source).lstrip("\ufeff").rstrip().rstrip("\x1a"):
                rows.append(parse_row(text))
                good[index] = True
        except BadRow as cause:
            skipped.append(Skipped(source.name, first_line + index, str(cause)))
    return Batch(source, table_of_objects(rows), cut(block, offsets, good), skipped)


def parse_row(text: str) -> dict[str, Any]:
    try:
        return checked_row(json.loads(text), text)
    except json.JSONDecodeError as error:
        raise BadRow(f"invalid JSON ({error.msg.removesuffix(' at')} at column {error.pos + 1})") from None
    except RecursionError:
        raise BadRow(TOO_DEEP) from None
    except ValueError:
        raise BadRow("a number has too many digits") from None


def checked_row(value: Any, text: str) -> dict[str, Any]:
    """The row that a parsed JSON value stands for. A bare string is a row's text, and a list of turns its chat."""
    if not isinstance(value, dict | str) and not _is_chat(value):
        raise BadRow("the row is not a JSON object")
    if text.count("{") + text.count("[") > MAX_NESTING and _depth(value) > MAX_NESTING:
        raise BadRow(TOO_DEEP)
    if _SURROGATE_ESCAPE.search(text):
        try:
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            escape = ascii(error.object[error.start]).strip("'")
            raise BadRow(f"a lone surrogate ({escape}) is half of a character") from None
    return value if isinstance(value, dict) else {"text" if isinstance(value, str) else "messages": value}


def _is_chat(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(turn, str) or (isinstance(turn, dict) and ("role" in turn or "from" in turn)) for turn in value
    )


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [item for each in level for item in (each.values() if isinstance(each, dict) else each)]
    return depth
