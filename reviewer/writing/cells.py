"""Arrow columns as JSON and CSV text, a column at a time."""

import json
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewer.arrays import Column, strings, to_arrow, to_numpy, utf8_buffers, whole
from reviewer.reading.values import TEXT, concat, scalar, spell, text_or_null

_ESCAPES = {code: json.dumps(chr(code))[1:-1] for code in (ord("\\"), ord('"'), *range(32))}


def utf8_bytes(texts: Column) -> memoryview:
    data, offsets = utf8_buffers(texts)
    return data[offsets[0] : offsets[-1]].data


def finite(column: Column) -> pa.Array:
    """The column with null for NaN and infinity, and with its dictionary spelled out."""
    array = whole(column)
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if not pa.types.is_floating(array.type):
        return array
    array = array.cast(pa.float32()) if pa.types.is_float16(array.type) else array
    return pc.if_else(pc.is_finite(array), array, pa.nulls(1, array.type)[0])


def is_plain(kind: pa.DataType) -> bool:
    """Whether JSON and CSV spell the type's values alike, without quotes."""
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)


def json_members(table: pa.Table, names: Sequence[str] | None = None) -> pa.Array:
    """For each row, `"a": 1, "b": "x"`."""
    parts: list[pa.Array | str] = []
    for name, column in zip(names or table.column_names, table.columns, strict=True):
        parts += [f"{', ' if parts else ''}{json.dumps(name, ensure_ascii=False)}: ", _json_values(column)]
    return concat(*parts) if parts else pa.repeat(scalar(""), len(table))


def _json_values(column: Column) -> pa.Array:
    array = finite(column)
    if pa.types.is_nested(array.type):
        return _nested_json(array)
    values = _numbers(array) if is_plain(array.type) else concat('"', _json_escaped(text_or_null(array)), '"')
    return pc.coalesce(values, scalar("null"))


def _nested_json(array: pa.Array) -> pa.Array:
    if pa.types.is_list(array.type) or pa.types.is_large_list(array.type):
        offsets = to_numpy(array.offsets).astype(np.int64)
        values = _json_values(array.values.slice(offsets[0], offsets[-1] - offsets[0]))
        items = pa.LargeListArray.from_arrays(to_arrow(offsets - offsets[0]), values)
        return pc.if_else(array.is_valid(), concat("[", pc.binary_join(items, scalar(", ")), "]"), scalar("null"))
    return strings(json.dumps(_without_nan(value), ensure_ascii=False, default=spell) for value in array.to_pylist())


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _numbers(array: pa.Array) -> pa.Array:
    """Floats keep a point, so that a column of them is read back as one."""
    texts = array.cast(TEXT)
    if not pa.types.is_floating(array.type):
        return texts
    return pc.if_else(pc.ascii_is_decimal(pc.ascii_ltrim(texts, "-")), concat(texts, ".0"), texts)


def _json_escaped(texts: pa.Array) -> pa.Array:
    data = np.frombuffer(utf8_bytes(texts), np.uint8)
    present = set(np.unique(data[(data < 32) | (data == ord('"')) | (data == ord("\\"))]).tolist())
    for code, escape in _ESCAPES.items():
        if code in present:
            texts = pc.replace_substring(texts, chr(code), escape)
    return texts


def cell_texts(column: Column) -> pa.Array:
    """Any column as text for a cell: lists as JSON, and nulls kept."""
    array = finite(column)
    if pa.types.is_nested(array.type):
        return pc.if_else(array.is_valid(), _nested_json(array), pa.nulls(1, TEXT)[0])
    return _numbers(array) if is_plain(array.type) else text_or_null(array)


def csv_fields(columns: Sequence[Column], delimiter: str) -> pa.Array:
    """For each row its values, delimited. Quoted are those that any spreadsheet might split or drop."""
    risky = f'^\\s|[",;\\t\\r\\n\\x1a\\x{{feff}}\\x{ord(delimiter):02x}]'
    fields = []
    for column in columns:
        texts = cell_texts(column)
        if not is_plain(column.type) or delimiter not in ",;\t|":
            quoted = concat('"', pc.replace_substring(texts, '"', '""'), '"')
            texts = pc.if_else(pc.match_substring_regex(texts, risky), quoted, texts)
        fields.append(pc.coalesce(texts, scalar("")))
    rows = pc.binary_join_element_wise(*fields, scalar(delimiter))
    blank = delimiter * (len(columns) - 1)
    return pc.if_else(pc.equal(rows, scalar(blank)), scalar('""' + blank), rows)


def csv_line(values: Sequence[str], delimiter: str) -> str:
    return csv_fields([strings([value]) for value in values], delimiter)[0].as_py() if values else ""
