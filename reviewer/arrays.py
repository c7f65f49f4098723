"""Moving columns between Arrow and NumPy without copying them.

Arrow's own converters import pandas, which costs more than a small lexical scan takes.
"""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np
import pyarrow as pa

Column: TypeAlias = pa.Array | pa.ChunkedArray


def whole(column: Column) -> pa.Array:
    """The column as one array."""
    if isinstance(column, pa.Array):
        return column
    if column.num_chunks == 0:
        return pa.nulls(0, column.type)
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def to_arrow(values: np.ndarray) -> pa.Array:
    """A numeric or boolean vector as an Arrow array."""
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(data)])


def to_numpy(column: Column) -> np.ndarray:
    """A numeric or boolean column without nulls as a read-only vector."""
    array = whole(column)
    if pa.types.is_boolean(array.type):
        return to_numpy(array.cast(pa.uint8())).view(bool)
    dtype = np.dtype({"float": "float32", "halffloat": "float16"}.get(str(array.type), str(array.type)))
    return np.frombuffer(array.buffers()[1] or b"", dtype, len(array), array.offset * dtype.itemsize)


def table_of(columns: Mapping[str, np.ndarray | Column]) -> pa.Table:
    arrays = [to_arrow(column) if isinstance(column, np.ndarray) else column for column in columns.values()]
    return pa.Table.from_arrays(arrays, names=list(columns))


def utf8_buffers(texts: Column) -> tuple[np.ndarray, np.ndarray]:
    """Read-only `(data uint8, offsets int64[n + 1])`: text `i` is `data[offsets[i]:offsets[i + 1]]`."""
    array = whole(texts)
    array = array if pa.types.is_large_string(array.type) else array.cast(pa.large_string())
    _, offsets, data = array.buffers()
    vectors = (
        np.frombuffer(data or b"", np.uint8),
        np.frombuffer(offsets or bytes(8), np.int64, len(array) + 1, array.offset * 8 if offsets else 0),
    )
    for vector in vectors:
        vector.flags.writeable = False  # One array type for every caller, so kernels compile once.
    return vectors


def from_utf8_buffers(data: np.ndarray, offsets: np.ndarray) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def strings(texts: Iterable[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    offsets = offsets_of(np.fromiter(map(len, encoded), np.int64, len(encoded)))
    return from_utf8_buffers(np.frombuffer(b"".join(encoded), np.uint8), offsets)


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    """Where each of some back-to-back runs starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def sorted_set(values: np.ndarray) -> np.ndarray:
    """`np.unique`, which hashes integers and is many times slower than this on millions of them."""
    values = np.sort(values)
    return values[np.append(True, values[1:] != values[:-1])[: len(values)]]


def positions(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each wanted value stands in sorted `keys`, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, at, -1)
