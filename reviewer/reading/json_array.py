"""A JSON file: an array of rows, an object that wraps one, or objects one after another."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from reviewer.arrays import strings
from reviewer.errors import ReviewerError
from reviewer.reading.batch import TOO_LARGE, BadRow, Batch
from reviewer.reading.decoding import read_whole, sample_text, undecodable
from reviewer.reading.jsonl import TOO_DEEP, checked_row, parse_row, read_jsonl
from reviewer.reading.limits import MAX_DOCUMENT_MB, MAX_UNSTREAMED_MB, MB
from reviewer.reading.names import is_text_name
from reviewer.reading.options import Skipped, Source
from reviewer.reading.values import table_of_objects

_SPACE = re.compile(r"\s*")
_UNDECODED = re.compile("[\udc80-\udcff]")
_parse_at = json.JSONDecoder().raw_decode


def read_json(source: Source, batch_bytes: int) -> Iterator[Batch]:
    """Either kind of JSON, told apart by content, since the two extensions are used for both."""
    if _has_a_row_a_line(source):
        return read_jsonl(replace(source, format="jsonl"), batch_bytes)
    return _read_whole_file(replace(source, format="json"), batch_bytes)


def _has_a_row_a_line(source: Source) -> bool:
    first, *others = re.split("[\r\n]+", sample_text(source).strip(), maxsplit=2)
    if first == "{" or (first.startswith("[") and not (others and others[0][0] in "{[" and first[-1] == "]")):
        return False
    if source.format == "jsonl":
        return True
    try:
        return bool(others and parse_row(first) is not None)
    except BadRow:
        return bool(others) and first.endswith("}") and others[0].startswith("{")


def _read_whole_file(source: Source, batch_bytes: int) -> Iterator[Batch]:
    data = read_whole(source, MAX_UNSTREAMED_MB)
    if data is None:
        raise ReviewerError(f"{source.name} is over {MAX_UNSTREAMED_MB} MB of JSON. Convert it to JSON Lines.")
    text = data.decode(errors="surrogateescape")
    del data
    try:
        yield from _batches(text, source, batch_bytes)
    except json.JSONDecodeError as error:
        cause = f"invalid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
        raise ReviewerError(f"{source.name}, line {error.lineno}: {cause}. Repair the file.") from None
    except RecursionError:
        raise ReviewerError(f"{source.name}: {TOO_DEEP}. Flatten them.") from None
    except ValueError:
        raise ReviewerError(f"{source.name}: a number has too many digits. Put it in quotes.") from None


def _batches(text: str, source: Source, batch_bytes: int) -> Iterator[Batch]:
    opening, notes = _find_array(text, source)
    if opening is None:
        spans, before = _values(text), b""
    else:
        spans, before = _items(text, opening), text[: _skip(text, opening + 1)].encode(errors="surrogateescape")
    rows: list[dict[str, Any]] = []
    records: list[str] = []
    skipped: list[Skipped] = []
    line, counted, flushed, end = 1, 0, 0, 0 if opening is None else _skip(text, opening + 1)
    for value, start, end in spans:
        try:
            rows.append(_checked(value, text[start:end], source))
            records.append(text[start:end])
        except BadRow as cause:
            line, counted = line + text.count("\n", counted, start), start
            skipped.append(Skipped(source.name, line, str(cause)))
        if end - flushed >= batch_bytes:
            yield Batch(source, table_of_objects(rows), strings(records), skipped, notes, before)
            rows, records, skipped, notes, flushed = [], [], [], [], end
    after = text[end:].encode(errors="surrogateescape")
    yield Batch(source, table_of_objects(rows), strings(records), skipped, notes, before, after)


def _checked(value: Any, text: str, source: Source) -> dict[str, Any]:
    if len(text) > MAX_DOCUMENT_MB * MB:
        raise BadRow(TOO_LARGE)
    if _UNDECODED.search(text):
        raise BadRow(undecodable(source))
    return checked_row(value, text)


def _find_array(text: str, source: Source) -> tuple[int | None, list[str]]:
    """Where the array of rows opens; None if the rows are the top-level objects themselves."""
    start = _skip(text, 0)
    if not text.startswith("{", start):
        return (start if text.startswith("[", start) else None), []
    top, end = _parse_at(text, start)
    plain = [key for key, value in top.items() if not isinstance(value, dict | list)]
    lists = [key for key, value in top.items() if isinstance(value, list)]
    arrays = [key for key in lists if top[key] and isinstance(top[key][0], dict) and not is_text_name(key)]
    if _skip(text, end) < len(text) or (not arrays and any(map(is_text_name, plain))):
        return None, []
    if len(arrays or lists) != 1:
        raise ReviewerError(
            f"{source.name} is one JSON object without a single list of rows. "
            'Save the rows as JSON Lines or as an array (in pandas, orient="records").'
        )
    [name] = arrays or lists
    if not arrays and is_text_name(name) and not all(isinstance(item, str) for item in top[name]):
        return None, []
    return member_spans(text, start)[name][0], [f"{source.name}: the rows are those under {name!r}."]


def member_spans(text: str, position: int = 0) -> dict[str, tuple[int, int]]:
    """Where each member's value starts and ends, in a valid object that is the first from `position` on."""
    spans = {}
    position = text.index("{", position)
    while text[position] != "}" and text[start := _skip(text, position + 1)] != "}":
        key, position = _parse_at(text, start)
        start = _skip(text, _skip(text, position) + 1)
        spans[key] = start, _parse_at(text, start)[1]
        position = _skip(text, spans[key][1])
    return spans


def _items(text: str, opening: int) -> Iterator[tuple[Any, int, int]]:
    position = _skip(text, opening + 1)
    more = not text.startswith("]", position)
    while more:
        value, end = _parse_at(text, position)
        yield value, position, end
        position = _skip(text, end)
        if more := text.startswith(",", position):
            position = _skip(text, position + 1)
    if not text.startswith("]", position):
        raise json.JSONDecodeError("Expecting ',' or ']'", text, position)
    if opening == _skip(text, 0) and (extra := _skip(text, position + 1)) < len(text):
        raise json.JSONDecodeError("Extra data after the array", text, extra)


def _values(text: str) -> Iterator[tuple[Any, int, int]]:
    end = 0
    while (start := _skip(text, end)) < len(text):
        value, end = _parse_at(text, start)
        yield value, start, end


def _skip(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
