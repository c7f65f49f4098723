"""Tables for people: pairs, labels and hits."""

import codecs
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa

from reviewer.errors import ReviewerError
from reviewer.reading.formulas import escape_table
from reviewer.reading.values import TEXT, concat, named_table
from reviewer.writing.atomic import atomic_file, refuse_inputs, writing
from reviewer.writing.cells import cell_texts, csv_fields, csv_line, finite, is_plain, json_members, utf8_bytes

_SLICE_ROWS = 65_536


def write_table(
    table: pa.Table, path: str | Path, *, overwrite: bool = False, inputs: Sequence[str | Path] = ()
) -> None:
    """Writes the format that the extension names. `read_table` gives the same text back."""
    path = Path(path)
    check_table_path(path, overwrite=overwrite, inputs=inputs)
    with atomic_file(path) as temporary:
        _WRITERS[path.suffix.lower()](table, temporary)


def check_table_path(path: Path, *, overwrite: bool = False, inputs: Sequence[str | Path] = ()) -> None:
    """Refuses what `write_table` would refuse, for use before slow work."""
    if path.suffix.lower() not in _WRITERS:
        raise ReviewerError(f"{path} names no table format. End it with one of: {', '.join(_WRITERS)}.")
    with writing(path):
        refuse_inputs([path], inputs)
        if path.is_file() and not overwrite:
            raise ReviewerError(f"{path} already exists. Give --overwrite, or choose another name.")


def _slices(table: pa.Table) -> Iterator[pa.Table]:
    return (table.slice(start, _SLICE_ROWS) for start in range(0, len(table), _SLICE_ROWS))


def _write_jsonl(table: pa.Table, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(utf8_bytes(concat("{", json_members(rows), "}\n")) for rows in _slices(table))


def _write_json(table: pa.Table, path: Path) -> None:
    with path.open("wb") as file:
        file.write(b"[")
        for index, rows in enumerate(_slices(table)):
            file.write(utf8_bytes(concat(",\n{", json_members(rows), "}"))[index == 0 :])
        file.write(b"\n]\n")


def _write_delimited(table: pa.Table, path: Path, delimiter: str) -> None:
    with path.open("wb") as file:
        header = csv_line(escape_table(table.slice(0, 0)).column_names, delimiter)
        file.write(codecs.BOM_UTF8 + f"{header}\r\n".encode())  # The mark makes Excel read UTF-8.
        for rows in _slices(table):
            cells = escape_table(_as_cells(rows))
            file.write(utf8_bytes(concat(csv_fields(cells.columns, delimiter), "\r\n")))


def _as_cells(table: pa.Table) -> pa.Table:
    arrays = map(finite, table.columns)
    columns = [array if is_plain(array.type) else cell_texts(array) for array in arrays]
    return named_table(zip(table.column_names, columns, strict=True), len(table))


def _write_parquet(table: pa.Table, path: Path) -> None:
    import pyarrow.parquet as pq

    columns = [finite(column) if pa.types.is_floating(column.type) else column for column in table.columns]
    with path.open("wb") as file:
        pq.write_table(pa.Table.from_arrays(columns, names=table.column_names), file, compression="zstd")


def _write_xlsx(table: pa.Table, path: Path) -> None:
    from reviewer.writing.workbook import check_fits, write_sheet

    check_fits(table)
    write_sheet(chain([table.column_names], sheet_rows(table)), path)


def sheet_rows(table: pa.Table) -> Iterator[tuple[object, ...]]:
    """Rows of numbers, booleans and text. A float32 is the number that it prints as."""
    for rows in _slices(table):
        columns = [
            column.cast(TEXT).cast(pa.float64()) if pa.types.is_float32(column.type) else column
            for column in _as_cells(rows).columns
        ]
        yield from zip(*(column.to_pylist() for column in columns), strict=True)


_WRITERS: dict[str, Callable[[pa.Table, Path], None]] = {
    ".jsonl": _write_jsonl,
    ".json": _write_json,
    ".csv": partial(_write_delimited, delimiter=","),
    ".tsv": partial(_write_delimited, delimiter="\t"),
    ".parquet": _write_parquet,
    ".xlsx": _write_xlsx,
}
