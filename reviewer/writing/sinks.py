"""Files that take an input's records, in that input's format."""

import codecs
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from reviewer.arrays import to_arrow
from reviewer.errors import ReviewerError
from reviewer.reading.batch import Batch
from reviewer.reading.columnar import ARROW_FILE_MAGIC
from reviewer.reading.options import Source
from reviewer.reading.values import TEXT, concat
from reviewer.writing.cells import csv_line, utf8_bytes

Sink = Callable[[Batch, Any, np.ndarray], None]
"""Takes a batch, its records as they are to be written, and the mask of those that go in this file."""


def open_sink(path: Path, first: Batch, extra: pa.Schema) -> AbstractContextManager[Sink]:
    """A file laid out like that of the first batch, with the columns of `extra` at the end."""
    sinks = {"json": _json_sink, "parquet": _table_sink, "arrow": _table_sink, "xlsx": _sheet_sink}
    return sinks.get(first.source.format, _line_sink)(path, first, extra)


@contextmanager
def text_file(path: Path, source: Source) -> Iterator[Callable[[bytes | memoryview], None]]:
    """Yields a function that writes UTF-8 bytes in the source's encoding and compression."""

    def write(data: bytes | memoryview) -> None:
        try:
            stream.write(data if source.encoding == "utf-8" else encoder.encode(str(data, "utf-8")))
        except UnicodeError:
            raise ReviewerError(
                f"Some text can't be written in {source.encoding}, the encoding of {source.name}. "
                "Save that file as UTF-8 and scan again."
            ) from None

    encoder = codecs.getincrementalencoder(source.encoding or "utf-8")()
    with path.open("wb") as file, pa.output_stream(file, compression=source.compression) as stream:
        write(codecs.BOM_UTF8 * source.bom)
        yield write


def _chosen(records: pa.Array, mask: np.ndarray) -> pa.Array:
    return records.view(TEXT).filter(to_arrow(mask))


@contextmanager
def _line_sink(path: Path, first: Batch, extra: pa.Schema) -> Iterator[Sink]:
    def write_lines(data: bytes | memoryview) -> None:
        write(data)
        if data and data[-1] not in b"\r\n":  # A file's last line may have no end, and more may follow.
            write(source.newline.encode())

    source, before = first.source, first.before
    if before and extra.names and source.delimiter:
        names = source.delimiter + csv_line(extra.names, source.delimiter)
        before = before.rstrip(b"\r\n") + names.encode()
    with text_file(path, source) as write:
        write_lines(before)
        yield lambda batch, records, mask: write_lines(utf8_bytes(_chosen(records, mask)))


@contextmanager
def _json_sink(path: Path, first: Batch, extra: pa.Schema) -> Iterator[Sink]:
    indent = first.before[len(first.before.rstrip()) :].decode()
    gap = "," + indent if first.before else first.source.newline
    after, unwritten = b"", len(gap)

    def add(batch: Batch, records: pa.Array, mask: np.ndarray) -> None:
        nonlocal after, unwritten
        after = batch.after
        if mask.any():
            write(utf8_bytes(concat(gap, _chosen(records, mask)))[unwritten:])
            unwritten = 0

    with text_file(path, first.source) as write:
        write(first.before)
        yield add
        write(after)


@contextmanager
def _table_sink(path: Path, first: Batch, extra: pa.Schema) -> Iterator[Sink]:
    def add(batch: Batch, records: pa.Table, mask: np.ndarray) -> None:
        if mask.any():
            writer.write_table(_filtered(records, mask))

    schema = pa.schema([*first.records.schema, *extra], first.records.schema.metadata)
    with path.open("wb") as file, _table_writer(file, schema, first.source) as writer:
        yield add


def _filtered(table: pa.Table, mask: np.ndarray) -> pa.Table:
    try:
        return table.filter(to_arrow(mask))
    except pa.ArrowNotImplementedError:  # View types have no filter, but every type can be sliced.
        runs = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
        return pa.concat_tables(table.slice(start, end - start) for start, end in runs).combine_chunks()


def _table_writer(file: Any, schema: pa.Schema, source: Source) -> Any:
    import pyarrow.parquet as pq

    with Path(source.path).open("rb") as original:
        if source.format == "arrow":
            has_footer = original.read(len(ARROW_FILE_MAGIC)) == ARROW_FILE_MAGIC
            return (pa.ipc.new_file if has_footer else pa.ipc.new_stream)(file, schema)
        metadata = pq.ParquetFile(original).metadata
    codec = metadata.row_group(0).column(0).compression if metadata.num_row_groups else "SNAPPY"
    return pq.ParquetWriter(file, schema, compression=_PARQUET_CODECS.get(codec, codec))


_PARQUET_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", "UNKNOWN": "LZ4"}


@contextmanager
def _sheet_sink(path: Path, first: Batch, extra: pa.Schema) -> Iterator[Sink]:
    from reviewer.writing.workbook import write_sheet

    rows: list[Sequence[Any]] = list(first.before)
    if rows:
        rows[-1] = [*rows[-1], *extra.names]
    yield lambda batch, records, mask: rows.extend(compress(records, mask))
    write_sheet(rows, path, first.source.sheet)
