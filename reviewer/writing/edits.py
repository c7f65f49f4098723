"""Changing records on their way out: a new text for some rows, and new columns for all."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewer.arrays import strings, to_arrow, whole
from reviewer.errors import ReviewerError
from reviewer.reading.batch import Batch
from reviewer.reading.json_array import member_spans
from reviewer.reading.options import Source
from reviewer.reading.values import TEXT, concat, is_text
from reviewer.writing.cells import csv_fields, json_members
from reviewer.writing.tables import sheet_rows

Texts = Mapping[int, str]


def edited(batch: Batch, extra: pa.Table | None, texts: Texts) -> Any:
    """The batch's records after the changes. `extra` and `texts` count rows from the batch's start."""
    if extra is None and not texts:
        return batch.records
    match batch.source.format:
        case "jsonl" | "json":
            return _edit_json(batch, extra, texts)
        case "csv" | "tsv":
            return _edit_delimited(batch, extra, texts)
        case "xlsx":
            return _edit_sheet(batch, extra, texts)
        case "txt":
            return _edit_lines(batch, texts)
    return _edit_table(batch.records, batch.source, extra, texts)


def cannot_replace(source: Source, why: str) -> ReviewerError:
    return ReviewerError(f"Parts of a text can't be cut from {source.name}: {why}. Drop whole rows instead.")


def _replaced(column: pa.Array, texts: Texts) -> pa.Array:
    picks = np.arange(len(column))
    picks[list(texts)] = len(column) + np.arange(len(texts))
    return pa.concat_arrays([column.cast(TEXT), strings(texts.values())]).take(to_arrow(picks))


def _edit_table(table: pa.Table, source: Source, extra: pa.Table | None, texts: Texts) -> pa.Table:
    if texts:
        index = table.schema.get_field_index(source.text[0])
        if index < 0 or not is_text(table.field(index).type):
            raise cannot_replace(source, f"{source.text[0]!r} is not a top-level string column")
        column = _replaced(whole(table.column(index)), texts).cast(table.field(index).type)
        table = table.set_column(index, table.field(index), column)
    for field, column in zip(extra.schema, extra.columns, strict=True) if extra is not None else ():
        table = table.append_column(field, column)
    return table


def _edit_delimited(batch: Batch, extra: pa.Table | None, texts: Texts) -> pa.Array:
    source = batch.source
    table = _edit_table(batch.table, source, extra, texts)
    if not len(table):
        return batch.records
    records = concat(csv_fields(table.columns, source.delimiter or ","), source.newline)
    return records if extra is not None else _replaced(batch.records, {row: records[row].as_py() for row in texts})


def _edit_sheet(batch: Batch, extra: pa.Table | None, texts: Texts) -> list[list[Any]]:
    rows = [list(cells) for cells in batch.records]
    for row, text in texts.items():
        rows[row][batch.table.column_names.index(batch.source.text[0])] = text
    for cells, more in zip(rows, sheet_rows(extra), strict=True) if extra is not None else ():
        cells += more
    return rows


def _edit_lines(batch: Batch, texts: Texts) -> pa.Array:
    newline = batch.source.newline
    if any(newline[-1] in text for text in texts.values()):
        raise cannot_replace(batch.source, "a line is a document there, and the new text has a line break")
    return _replaced(batch.records, {row: text + newline for row, text in texts.items()})


def _edit_json(batch: Batch, extra: pa.Table | None, texts: Texts) -> pa.Array:
    """Splices into each record's own bytes, so that no other value is spelled anew."""
    records = batch.records.cast(TEXT)
    if texts:
        spliced = {row: _with_text(records[row].as_py(), text, batch.source) for row, text in texts.items()}
        records = _replaced(records, spliced)
    if extra is None or not extra.num_columns:
        return records
    records = pc.utf8_trim(records, " \t\r\n\x1a\ufeff")
    for bare, name in (('"', "text"), ("[", "messages")):
        records = pc.if_else(pc.starts_with(records, bare), concat(f'{{"{name}": ', records, "}"), records)
    opened = pc.ascii_rtrim_whitespace(pc.binary_replace_slice(records, -1, 2**62, ""))
    opened = pc.if_else(pc.ends_with(opened, "{"), opened, concat(opened, ", "))
    return concat(opened, json_members(extra), "}", batch.source.newline * (batch.source.format == "jsonl"))


def _with_text(record: str, text: str, source: Source) -> str:
    opening, span = record.lstrip("\ufeff \t")[0], None
    if opening == '"':
        span = record.index('"'), record.rindex('"') + 1
    elif opening == "{":
        span = _span_of(record, 0, source.text[0])
    if span is None or record[span[0]] != '"':
        raise cannot_replace(source, f"{source.text[0]!r} is not a string")
    return record[: span[0]] + json.dumps(text, ensure_ascii=False) + record[span[1] :]


def _span_of(record: str, position: int, dotted: str) -> tuple[int, int] | None:
    spans = member_spans(record, position)
    inner = (
        _span_of(record, start, dotted[len(key) + 1 :])
        for key, (start, _) in spans.items()
        if dotted.startswith(key + ".") and record[start] == "{"
    )
    return spans.get(dotted) or next(filter(None, inner), None)
