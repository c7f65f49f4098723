"""CSV and TSV. Every value is text, so `007` and `NA` stay as they are.

Arrow parses a block whose quotes all pair up and whose rows all fit the header. Any other block goes
through Python's strict parser record by record, which can also say which line is bad.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reviewer.arrays import offsets_of, strings
from reviewer.errors import ReviewerError
from reviewer.reading.batch import TOO_LARGE, BadRow, Batch
from reviewer.reading.decoding import arrow_stream, cut, decode, line_offsets, read_blocks, sample_text
from reviewer.reading.header import SEARCHED_ROWS, column_names, find_header, title_notes
from reviewer.reading.limits import MAX_DOCUMENT_MB, MB
from reviewer.reading.names import is_known
from reviewer.reading.options import Skipped, Source
from reviewer.reading.values import TEXT, named_table

_DELIMITERS = ",;\t|"
_QUOTE = ord('"')


@dataclass
class _Record:
    raw: bytes
    cells: list[str]  # Empty for a blank row.
    fault: str | None = None


def read_delimited(source: Source, batch_bytes: int, wanted: Sequence[str]) -> Iterator[Batch]:
    source = _with_dialect(source, wanted)
    head = _head(source)
    rows = [record.cells for record in head]
    source = replace(source, header_row=find_header(rows, source, wanted))
    names = column_names(rows, source.header_row or 0)
    before = b"".join(record.raw for record in head[: source.header_row])
    notes, line = title_notes(rows, source), 1 + _count_lines(before, source)
    unread, carried = len(before), b""
    for block in chain(read_blocks(source, batch_bytes), [None]):
        if block is not None:
            carried, unread = carried + block[unread:], max(unread - len(block), 0)
        parsed = _parse_by_arrow(carried, source, names) if block else None
        batch, used, lines = parsed or _parse_by_record(carried, source, names, line, last=block is None)
        yield replace(batch, notes=notes, before=before)
        notes, line, carried = [], line + lines, carried[used:]
        if len(carried) > MAX_DOCUMENT_MB * MB:
            raise ReviewerError(f"{source.name}, line {line}: {TOO_LARGE}. Look for an unclosed quote.")


def _with_dialect(source: Source, wanted: Sequence[str]) -> Source:
    given = None if source.delimiter is None else _checked(source.delimiter)
    delimiters = given or ("\t" if source.format == "tsv" else _DELIMITERS)
    try:
        dialect = csv.Sniffer().sniff(_likely_header(source, wanted), delimiters)
    except csv.Error:  # It is how the sniffer says that the line is one field.
        return replace(source, delimiter=delimiters[0], spaced=False)
    return replace(source, delimiter=dialect.delimiter, spaced=bool(dialect.skipinitialspace))


def _likely_header(source: Source, wanted: Sequence[str]) -> str:
    """The line to show the sniffer. Running text is so full of commas that it misleads it."""
    lines = [line[:4000] for line in re.split("\r\n?|\n", sample_text(source))[:SEARCHED_ROWS]]
    lines = [line for line in lines[max((source.header_row or 0) - 1, 0) :] if line.strip()] + [""]
    cells = [re.split(f"[{_DELIMITERS}]", line) for line in lines]
    known = [sum(is_known(cell.strip('" '), wanted) for cell in row) for row in cells]
    # One known word counts only near the top: further down it is more likely a value.
    named = [n for n, count in enumerate(known) if count > (n >= 3) and len(cells[n]) > 1]
    return lines[named[0] if named and source.header_row is None else 0]


def _checked(delimiter: str) -> str:
    delimiter = "\t" if delimiter in ("\\t", "tab") else delimiter
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise ReviewerError(f"{delimiter!r} can't be a delimiter. Give --delimiter one ASCII character, or tab.")
    return delimiter


def _head(source: Source) -> list[_Record]:
    count = SEARCHED_ROWS + max(source.header_row or 0, 0)
    data = b""
    for block in read_blocks(source, MB // 16):
        data += block
        if len(data) > MB or _count_lines(data, source) > 25 * count:
            break
    return list(islice(_records(data, source, last=True), count))


def _count_lines(data: bytes, source: Source) -> int:
    return data.count(source.newline[-1].encode())


def _parse_by_arrow(block: bytes, source: Source, names: list[str]) -> tuple[Batch, int, int] | None:
    """The block's whole records, with the bytes and lines that they take; None unless all is regular."""
    data = np.frombuffer(block, np.uint8)
    quotes = np.flatnonzero(data == _QUOTE)
    if not names or source.spaced or not _quotes_are_regular(data, quotes, source):
        return None
    lines = line_offsets(block, source)
    offsets = lines[np.searchsorted(quotes, lines) % 2 == 0]
    lengths, used = np.diff(offsets), int(offsets[-1])
    filled = (lengths > 2) | ~np.isin(data[offsets[:-1]], (10, 13))
    if not filled.any() or _has_blank_row(block, offsets, filled, source) or block.startswith("\ufeff".encode()):
        return None
    try:
        table = pyarrow.csv.read_csv(
            arrow_stream(memoryview(block)[:used]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=max(MB, 2 * int(lengths.max()))),
            pyarrow.csv.ParseOptions(delimiter=source.delimiter, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT)),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != filled.sum():
        return None
    return Batch(source, table, cut(block, offsets, filled)), used, int(np.searchsorted(lines, used))


def _quotes_are_regular(data: np.ndarray, quotes: np.ndarray, source: Source) -> bool:
    """Whether quotes only open a field, close it or stand doubled, so that counting them finds records."""
    borders = np.zeros(256, bool)
    borders[[_QUOTE, 10, 13, ord(source.delimiter or ",")]] = True
    outside = np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])
    return bool(borders[data.take(outside, mode="clip")].all())


def _has_blank_row(block: bytes, offsets: np.ndarray, filled: np.ndarray, source: Source) -> bool:
    padding = _padding(source)
    padded = np.isin(np.frombuffer(block, np.uint8)[offsets[:-1]], list(padding))
    return any(not block[offsets[i] : offsets[i + 1]].strip(padding) for i in np.flatnonzero(filled & padded))


def _padding(source: Source) -> bytes:
    return f"{source.delimiter} \t\r\n\x1a".encode()


def _parse_by_record(
    block: bytes, source: Source, names: list[str], first_line: int, last: bool
) -> tuple[Batch, int, int]:
    rows, skipped, lengths, good = [], [], [], []
    line = first_line
    for record in _records(block, source, last):
        try:
            cells = _fitted(record, len(names), source)
        except BadRow as cause:
            cells = []
            skipped.append(Skipped(source.name, line, str(cause)))
        rows += [cells] if cells else []
        good.append(bool(cells))
        lengths.append(len(record.raw))
        line += _count_lines(record.raw, source)
    table = named_table(((name, strings(row[i] for row in rows)) for i, name in enumerate(names)), len(rows))
    records = cut(block, offsets_of(np.array(lengths, np.int64)), np.array(good, bool))
    return Batch(source, table, records, skipped), sum(lengths), line - first_line


def _fitted(record: _Record, width: int, source: Source) -> list[str]:
    text = decode(record.raw, source)
    if record.fault:
        raise BadRow(record.fault)
    if len(record.cells) in (0, width):
        return record.cells
    if width == 1 and not text.startswith('"'):  # With one column there is nothing to delimit.
        return [text.rstrip("\r\n")]
    if len(record.cells) > width and not any(record.cells[width:]):
        return record.cells[:width]
    raise BadRow(
        f"the header has {width} fields and this row {len(record.cells)} "
        "(check its quotes, --delimiter and --header-row)"
    )


def _records(block: bytes, source: Source, last: bool) -> Iterator[_Record]:
    """Records in order. One that runs past the block is left for the next, unless this is the last."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_DOCUMENT_MB * MB))
    lines, padding, delimiter = block.splitlines(keepends=True), _padding(source), source.delimiter or ","
    start = 0
    while start < len(lines):
        texts = (lines[index].decode(errors="replace") for index in range(start, len(lines)))
        reader, first = csv.reader(texts, delimiter=delimiter, skipinitialspace=source.spaced, strict=True), start
        try:
            for cells in reader:
                raw = b"".join(lines[start : first + reader.line_num])
                start = first + reader.line_num
                yield _Record(raw, cells if raw.strip(padding) else [])
        except csv.Error as error:
            unfinished = "end of data" in str(error)
            if unfinished and not last:
                return
            cells = lines[start].decode(errors="replace").rstrip("\r\n").split(delimiter)
            fault = "a quote is never closed" if unfinished else "a quoted field has a stray or missing quote"
            # Many TSV files know no quoting at all: there a quote is a character like any other.
            yield _Record(lines[start], cells, None if delimiter == "\t" else fault)
            start += 1
