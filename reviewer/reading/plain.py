"""Plain text: a line a document, or a file a document."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewer.arrays import strings, table_of, to_arrow, to_numpy
from reviewer.reading.batch import TOO_LARGE, BadRow, Batch
from reviewer.reading.decoding import cut, decode, line_offsets, read_blocks, read_whole, undecodable
from reviewer.reading.html import strip_html
from reviewer.reading.limits import MAX_DOCUMENT_MB
from reviewer.reading.options import Skipped, Source
from reviewer.reading.values import TEXT, invalid_rows


def read_lines(source: Source, batch_bytes: int) -> Iterator[Batch]:
    first_line = 1
    for block in read_blocks(source, batch_bytes):
        offsets = line_offsets(block, source)
        lines = cut(block, offsets)
        bad = invalid_rows(table_of({"text": lines.view(TEXT)}))
        if bad:
            lines = lines.filter(to_arrow(~np.isin(np.arange(len(lines)), bad)))
        texts = pc.ascii_rtrim(lines.view(TEXT), "\r\n")
        filled = to_arrow(to_numpy(pc.binary_length(pc.ascii_ltrim(texts, " \t\x1a"))) > 0)
        skipped = [Skipped(source.name, first_line + row, undecodable(source)) for row in bad]
        yield Batch(source, table_of({"text": texts.filter(filled)}), lines.filter(filled), skipped)
        first_line += len(offsets) - 1


def read_document(source: Source) -> Iterator[Batch]:
    data = read_whole(source, MAX_DOCUMENT_MB)
    texts, skipped = [], []
    try:
        if data is None:
            raise BadRow(TOO_LARGE)
        text = decode(data, source)
        texts.append(strip_html(text) if source.format == "html" else text)
    except BadRow as cause:
        skipped.append(Skipped(source.name, _first_bad_line(data or b""), str(cause)))
    table = table_of({"id": strings([source.name] * len(texts)), "text": strings(texts)})
    yield Batch(source, table, pa.nulls(len(texts)), skipped)


def _first_bad_line(data: bytes) -> int:
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return 1 + data.count(b"\n", 0, error.start)
    return 1
