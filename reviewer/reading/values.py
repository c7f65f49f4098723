"""Loosely typed values as Arrow columns, with nothing rounded or reinterpreted, and without pandas."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewer.arrays import Column, offsets_of, strings, table_of, to_arrow, whole
from reviewer.errors import ReviewerError
from reviewer.reading.limits import MAX_COLUMNS

TEXT = pa.large_string()
EXACT_IN_FLOAT = 2**53
_MAX_FIELDS = 200  # An object with more keys is a dictionary of data, and stays in one column as JSON.
_MAX_DEPTH = 12


def scalar(text: str) -> pa.Scalar:
    return strings([text])[0]


def concat(*parts: pa.Array | str) -> pa.Array:
    pieces = [scalar(part) if isinstance(part, str) else part for part in parts]
    return pc.binary_join_element_wise(*pieces, scalar(""))


def is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind)


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def spell(value: Any) -> str:
    """One value as text: whole numbers without `.0`, lists and objects as JSON."""
    if isinstance(value, float) and value.is_integer() and abs(value) <= EXACT_IN_FLOAT:
        return str(int(value))
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def text_column(values: Sequence[Any]) -> pa.Array:
    """Values as text. None and NaN are null."""
    missing = [value is None or value != value for value in values]
    texts = strings("" if gone else spell(value) for value, gone in zip(values, missing, strict=True))
    return _with_nulls(texts, missing)


def as_text(column: Column) -> pa.Array:
    """Any column as large strings, with nulls empty."""
    texts = text_or_null(column)
    return pc.coalesce(texts, scalar("")) if texts.null_count else texts


def text_or_null(column: Column) -> pa.Array:
    if pa.types.is_floating(column.type):
        return _spelled_floats(whole(column))
    try:
        return whole(column.cast(TEXT))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # Lists, structs and bytes.
        return text_column(column.to_pylist())


def _spelled_floats(floats: pa.Array) -> pa.Array:
    """Arrow would write a long whole number, such as an id, with an exponent."""
    values = floats.cast(pa.float64())
    integers = values.cast(pa.int64(), safe=False)
    largest = to_arrow(np.array([EXACT_IN_FLOAT], float))[0]
    exact = pc.and_(pc.equal(values, pc.trunc(values)), pc.less_equal(pc.abs(values), largest))
    texts = pc.if_else(exact, integers.cast(TEXT), floats.cast(TEXT))
    return pc.if_else(pc.is_nan(values), pa.nulls(1, TEXT)[0], texts)


def column_of(values: Sequence[Any], depth: int = 0) -> pa.Array:
    """Values in the one type that holds them all exactly, or else as text."""
    kinds = set(map(type, values)) - {type(None)}
    if not kinds:
        return pa.nulls(len(values))
    if kinds == {str}:
        return text_column(values)
    missing = [value is None for value in values]
    if dtype := _dtype(kinds, values):
        return _with_nulls(to_arrow(np.array([value or 0 for value in values], dtype)), missing)
    mask = to_arrow(np.array(missing))
    if kinds == {list} and depth < _MAX_DEPTH:
        offsets = offsets_of(np.array([len(value or ()) for value in values]))
        items = column_of([item for value in values for item in value or ()], depth + 1)
        return pa.LargeListArray.from_arrays(to_arrow(offsets), items, mask=mask)
    if kinds == {dict} and depth < _MAX_DEPTH and 0 < len(names := _keys(values)) <= _MAX_FIELDS:
        fields = [column_of(_field(values, name), depth + 1) for name in names]
        return pa.StructArray.from_arrays(fields, names, mask=mask)
    return text_column(values)


def _dtype(kinds: set[type], values: Sequence[Any]) -> str | None:
    if kinds == {bool}:
        return "bool"
    if not kinds <= {int, float}:
        return None
    largest = max((abs(value) for value in values if type(value) is int), default=0)
    if kinds == {int}:
        return "int64" if largest < 2**63 else None
    return "float64" if largest <= EXACT_IN_FLOAT else None


def _with_nulls(array: pa.Array, missing: list[bool]) -> pa.Array:
    if not any(missing):
        return array
    valid = to_arrow(~np.array(missing)).buffers()[1]
    return pa.Array.from_buffers(array.type, len(array), [valid, *array.buffers()[1:]])


def _keys(objects: Iterable[Any]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(each for each in objects if type(each) is dict)))


def _field(objects: Sequence[Any], name: str) -> list[Any]:
    return [each.get(name) if type(each) is dict else None for each in objects]


def table_of_objects(objects: Sequence[dict[str, Any]]) -> pa.Table:
    """JSON objects as a table. A field that is an object in some rows only is still there as `a.b`."""
    names = _keys(objects)
    check_width(len(names))
    pairs = (pair for name in names for pair in _dotted(name, _field(objects, name)))
    columns = list(islice(pairs, MAX_COLUMNS + 1))
    check_width(len(columns))
    return named_table(columns, len(objects))


def _dotted(name: str, values: list[Any]) -> Iterator[tuple[str, pa.Array]]:
    keys = _keys(values)
    if len(keys) > _MAX_FIELDS:
        yield name, text_column(values)
        return
    plain = [None if type(value) is dict else value for value in values]
    if not keys or any(value is not None for value in plain):
        yield name, column_of(plain)
    for key in keys:
        yield from _dotted(f"{name}.{key}", _field(values, key))


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise ReviewerError(f"The input has over {MAX_COLUMNS:,} columns. Check --format and --delimiter.")


def flatten(table: pa.Table) -> pa.Table:
    """A typed table in the reader's terms: dotted names for struct fields, and one type for text."""
    rows = table.num_rows
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return named_table(zip(table.column_names, map(_plain, table.columns), strict=True), rows)


def _plain(column: Column) -> Column:
    if pa.types.is_dictionary(column.type):
        kind = TEXT if is_text(column.type.value_type) else column.type.value_type
        column = column.cast(pa.dictionary(column.type.index_type, kind)).cast(kind)  # Arrow can't unpack views.
    return column.cast(TEXT) if is_text(column.type) else column


def named_table(columns: Iterable[tuple[str, Column]], rows: int) -> pa.Table:
    """A table that knows its length even without columns."""
    pairs = list(columns)
    if not pairs:
        return table_of({"": pa.nulls(rows)}).select([])
    names = distinct_names([name for name, _ in pairs])
    return pa.Table.from_arrays([column for _, column in pairs], names=names)


def distinct_names(names: Sequence[str]) -> list[str]:
    """`a, a, <blank>` becomes `a, a_2, column_3`."""
    result: list[str] = []
    counts: Counter[str] = Counter()
    for position, name in enumerate(names, 1):
        name = name or f"column_{position}"
        result.append(free_name(name, [*names, *result]) if counts[name] else name)
        counts[name] += 1
    return result


def free_name(name: str, taken: Iterable[str]) -> str:
    used = set(taken)
    return next(each for each in (name, *(f"{name}_{n}" for n in range(2, len(used) + 3))) if each not in used)


def stack(tables: Sequence[pa.Table]) -> pa.Table:
    """Tables below each other. A missing column is null there, and one whose types differ becomes text."""
    names = dict.fromkeys(name for table in tables for name in table.column_names)
    check_width(len(names))
    parts: list[Mapping[str, Column]] = [dict(zip(t.column_names, t.columns, strict=True)) for t in tables]
    columns = [
        (name, chain_columns([part.get(name, pa.nulls(len(t))) for part, t in zip(parts, tables, strict=True)]))
        for name in names
    ]
    return named_table(columns, sum(map(len, tables)))


def chain_columns(columns: Sequence[Column]) -> pa.ChunkedArray:
    """Columns end to end, in a type that loses nothing."""
    try:
        schemas = [pa.schema([("", column.type)]) for column in columns]
        kind = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
        columns = [_cast(column, kind) for column in columns]
    except pa.ArrowException:
        kind, columns = TEXT, [text_or_null(column) for column in columns]
    chunks = [chunk for column in columns for chunk in getattr(column, "chunks", [column])]
    return pa.chunked_array(chunks, kind)


def _cast(column: Column, kind: pa.DataType) -> Column:
    if column.type == kind:
        return column
    cast = column.cast(kind)
    cast.validate()  # Arrow's cast gives a broken array for lists that hold only nulls.
    return cast


def invalid_rows(table: pa.Table, first: int = 0) -> list[int]:
    """The rows that hold invalid UTF-8, found by halving."""
    try:
        table.validate(full=True)
    except pa.ArrowInvalid:
        if len(table) <= 1:
            return [first]
        half = len(table) // 2
        # Rows are copied, since a slice of a nested column is validated with all of its values.
        upper, lower = (table.take(to_arrow(rows)) for rows in np.split(np.arange(len(table)), [half]))
        return invalid_rows(upper, first) + invalid_rows(lower, first + half)
    return []
