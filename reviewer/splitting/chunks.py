"""Chunks, cut after the split so that no document has pieces on both sides."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from reviewer.arrays import from_utf8_buffers, offsets_of, table_of, to_arrow, utf8_buffers
from reviewer.errors import ReviewerError
from reviewer.scanning.scan import Scan
from reviewer.text.tokens import tokenise
from reviewer.threads import in_threads, text_shards
from reviewer.writing.tables import write_table


def write_chunks(scan: Scan, masks: Mapping[str, np.ndarray], size: int, folder: Path) -> dict[str, Any]:
    """Writes `<split>-chunks.*`, and returns what the manifest says of them."""
    if not isinstance(size, int | np.integer) or size < 1:
        raise ReviewerError(f"A chunk must hold 1 token or more, not {size!r}.")
    suffix = "parquet" if scan.record.options.format in ("parquet", "arrow") else "jsonl"
    counts = {}
    for name, mask in masks.items():
        table = chunks(scan, np.flatnonzero(mask), size)
        write_table(table, folder / f"{name}-chunks.{suffix}")
        counts[name] = len(table)
    return {"chunks": counts, "chunk_tokens": int(size)}


def chunks(scan: Scan, rows: np.ndarray, size: int) -> pa.Table:
    """`parent_id`, `chunk` (from 0) and `text`. A document's chunks, joined, are exactly its original text."""
    texts, ids = scan.originals.take(to_arrow(rows)), scan.ids.take(to_arrow(rows))
    return pa.concat_tables(in_threads(lambda shard: _cut(texts[shard], ids[shard], size), text_shards(texts)))


def _cut(texts: pa.Array, ids: pa.Array, size: int) -> pa.Table:
    tokens, (data, offsets) = tokenise(texts), utf8_buffers(texts)
    counts = np.maximum(-(-np.diff(tokens.offsets) // size), 1)
    parent = np.repeat(np.arange(len(texts)), counts)
    number = np.arange(len(parent)) - offsets_of(counts)[parent]
    starts = offsets[parent]
    starts[number > 0] += tokens.starts[(tokens.offsets[parent] + number * size)[number > 0]]
    pieces = from_utf8_buffers(data, np.append(starts, offsets[-1]))
    return table_of({"parent_id": ids.take(to_arrow(parent)), "chunk": number, "text": pieces})
