"""Parquet and Arrow files."""

import os
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from reviewer.arrays import to_arrow
from reviewer.reading.batch import Batch
from reviewer.reading.options import Skipped, Source
from reviewer.reading.values import flatten, invalid_rows

ARROW_FILE_MAGIC = b"ARROW1"
_MAX_BATCH_ROWS = 32_768


def read_columnar(source: Source, batch_bytes: int) -> Iterator[Batch]:
    read = _parquet_tables if source.format == "parquet" else _arrow_tables
    first_row = 1
    with pa.OSFile(os.fsencode(source.path)) as file:
        for table in read(file, batch_bytes):
            yield _valid_batch(table, source, first_row)
            first_row += len(table)


def _valid_batch(table: pa.Table, source: Source, first_row: int) -> Batch:
    bad = invalid_rows(table)
    if bad:
        table = table.filter(to_arrow(~np.isin(np.arange(len(table)), bad)))
    skipped = [Skipped(source.name, first_row + row, "a string is not valid UTF-8") for row in bad]
    return Batch(source, flatten(table), table, skipped)


def _parquet_tables(file: pa.NativeFile, batch_bytes: int) -> Iterator[pa.Table]:
    import pyarrow.parquet as pq

    parquet = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True)
    if not parquet.metadata.num_rows:
        yield pa.Table.from_batches([], parquet.schema_arrow)
    for index in range(parquet.num_row_groups):
        group = parquet.metadata.row_group(index)
        rows = min(max(group.num_rows * batch_bytes // max(group.total_byte_size, 1), 1), _MAX_BATCH_ROWS)
        for batch in parquet.iter_batches(rows, row_groups=[index]):
            yield pa.Table.from_batches([batch])


def _arrow_tables(file: pa.NativeFile, batch_bytes: int) -> Iterator[pa.Table]:
    has_footer = file.read(len(ARROW_FILE_MAGIC)) == ARROW_FILE_MAGIC
    file.seek(0)
    reader = pa.ipc.open_file(file) if has_footer else pa.ipc.open_stream(file)
    yield pa.Table.from_batches([], reader.schema)
    for batch in map(reader.get_batch, range(reader.num_record_batches)) if has_footer else reader:
        batch.validate()
        rows = max(len(batch) * batch_bytes // max(batch.get_total_buffer_size(), 1), 1)
        for start in range(0, len(batch), rows):
            yield pa.Table.from_batches([batch.slice(start, rows)])
