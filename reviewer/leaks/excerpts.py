"""The text around each match. It goes to disk as it is found, so that many hits take little memory."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reviewer.arrays import from_utf8_buffers, offsets_of, table_of, to_arrow, utf8_buffers
from reviewer.compiling import inlined, kernel
from reviewer.leaks.matches import Matches
from reviewer.store.published import stored_table

CONTEXT = 1000
"""Bytes on each side of a match."""

_SCHEMA = pa.schema(
    {"doc_id": pa.large_string(), "text": pa.large_string(), "offset": pa.int64(), "length": pa.int64()}
)


class Excerpt(NamedTuple):
    doc_id: str
    text: str
    offset: int
    """The character of the document at which `text` starts."""
    length: int
    """Of the whole document."""


class Spool:
    def __init__(self, path: Path) -> None:
        self._file = pa.OSFile(str(path), "wb")
        self._writer = pa.ipc.new_file(self._file, _SCHEMA)
        self._rows = 0

    def save(self, matches: Matches, ids: pa.Array, texts: pa.Array, first_row: int) -> Matches:
        """Saves the excerpts that are still missing, all of which are in this batch, and counts in characters."""
        new = np.flatnonzero(matches.excerpt < 0)
        if not len(new):
            return matches
        new = new[np.lexsort((matches.start[new], matches.row[new]))]
        rows, (data, offsets) = matches.row[new] - first_row, utf8_buffers(texts)
        start, end, offset, length, low, high = _around(data, offsets, rows, matches.start[new], matches.end[new])
        doc_ids = ids.take(to_arrow(rows)).cast(pa.large_string())
        columns = {"doc_id": doc_ids, "text": byte_ranges(data, low, high), "offset": offset, "length": length}
        self._writer.write_table(table_of(columns))
        saved = matches.take(np.arange(matches.size))
        saved.start[new], saved.end[new], saved.excerpt[new] = start, end, self._rows + np.arange(len(new))
        self._rows += len(new)
        return saved

    def close(self) -> None:
        self._writer.close()
        self._file.close()


class Excerpts:
    """A closed spool."""

    def __init__(self, path: Path) -> None:
        self._table = stored_table(path)

    def __getitem__(self, row: int) -> Excerpt:
        return Excerpt(*(column[int(row)].as_py() for column in self._table.columns))

    def doc_ids(self, rows: np.ndarray) -> pa.ChunkedArray:
        return self._table["doc_id"].take(to_arrow(rows))


def byte_ranges(data: np.ndarray, low: np.ndarray, high: np.ndarray) -> pa.Array:
    offsets = offsets_of(high - low)
    return from_utf8_buffers(_gather(data, low, offsets), offsets)


@kernel
def _gather(data: np.ndarray, low: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    out = np.empty(offsets[-1], np.uint8)
    for i in range(len(low)):
        out[offsets[i] : offsets[i + 1]] = data[low[i] : low[i] + offsets[i + 1] - offsets[i]]
    return out


@kernel
def _around(
    data: np.ndarray, offsets: np.ndarray, rows: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """int64[6, spans], for byte spans in order of row and start.

    In characters: the span's start and end, the excerpt's start and the document's length. Then the excerpt's
    bounds in `data`.
    """
    out = np.empty((6, len(rows)), np.int64)
    counted = before = length = 0
    for i, row in enumerate(rows):
        text = data[offsets[row] : offsets[row + 1]]
        if i == 0 or row != rows[i - 1]:
            counted, before, length = 0, 0, _characters(text)
        before += _characters(text[counted : starts[i]])
        counted, low, high = starts[i], _boundary(text, starts[i] - CONTEXT), _boundary(text, ends[i] + CONTEXT)
        out[0, i], out[1, i] = before, before + _characters(text[starts[i] : ends[i]])
        out[2, i], out[3, i] = before - _characters(text[low : starts[i]]), length
        out[4, i], out[5, i] = offsets[row] + low, offsets[row] + high
    return out


@inlined
def _characters(text: np.ndarray) -> int:
    count = 0
    for i in range(len(text)):
        count += text[i] & 0xC0 != 0x80
    return count


@inlined
def _boundary(text: np.ndarray, at: int) -> int:
    at = min(max(at, 0), len(text))
    while at < len(text) and text[at] & 0xC0 == 0x80:
        at += 1
    return at
