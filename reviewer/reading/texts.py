"""One text for each row, from one column or several, or from a list of chat turns."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewer.arrays import Column, offsets_of, to_arrow, to_numpy, whole
from reviewer.reading.values import TEXT, as_text, is_list, scalar, text_or_null

SEPARATOR = "\n¶\n"
"""Stands between the parts of a text. It has no tokens, so it adds nothing to any similarity."""

_SPEAKERS = ("role", "from", "speaker")
_WORDS = ("content", "value", "text")
_ANSWERS = ("assistant", "bot", "answer", "response", "output")
_NOT_SAID = ("type", "id", "weight", "loss", "timestamp")


def join_columns(columns: Sequence[Column], rows: int) -> Column:
    """Large strings without nulls. Empty parts keep their place unless nothing follows them."""
    if len(columns) == 1:
        [column] = columns
        return column if column.type == TEXT and not column.null_count else _text_of(whole(column))
    return _join([_part(whole(column)) for column in columns] or [as_text(pa.nulls(rows))])


def join_filled(columns: Sequence[Column], rows: int) -> pa.Array:
    """Only the parts that a row has, so that its text is the same whatever columns the other rows bring."""
    texts = pc.replace_substring_regex(whole(join_columns(columns, rows)), f"(?:{SEPARATOR})+", SEPARATOR)
    return pc.replace_substring_regex(texts, f"^{SEPARATOR}", "")


def _text_of(column: pa.Array) -> pa.Array:
    if is_list(column.type):
        lengths = to_numpy(pc.coalesce(pc.list_value_length(column), to_arrow(np.zeros(len(column), np.int64))))
        items = pa.LargeListArray.from_arrays(to_arrow(offsets_of(lengths)), _part(column.flatten()))
        return pc.binary_join(items, scalar(SEPARATOR))
    if pa.types.is_struct(column.type):
        return _turn(dict(zip(column.type.names, column.flatten(), strict=True)), len(column))
    return as_text(column)


def _turn(fields: dict[str, pa.Array], rows: int) -> pa.Array:
    """`speaker: words`, and then whatever else the turn holds, such as tool calls."""
    speakers = [text_or_null(fields[name]) for name in _SPEAKERS if name in fields]
    words = [name for name in _WORDS if name in fields]
    others = sorted(set(fields) - {*_SPEAKERS, *words, *_NOT_SAID}, key=lambda name: (name in _ANSWERS, name))
    said = as_text(pa.nulls(rows))
    for name in words + others:
        text = _part(fields[name])
        gap = pc.if_else(to_arrow(_has_text(said) & _has_text(text)), scalar("\n"), scalar(""))
        said = pc.binary_join_element_wise(said, text, gap)
    named = [pc.binary_join_element_wise(speaker, said, scalar(": ")) for speaker in speakers]
    return pc.coalesce(*named, said)


def _part(column: pa.Array) -> pa.Array:
    """Text in which no line can be taken for the separator: a line of only `¶` gets one more."""
    text = _text_of(column)
    if pa.types.is_nested(column.type) or not pc.any(pc.match_substring_regex(text, "¶")).as_py():
        return text
    return pc.replace_substring_regex(text, "(?m)^(¶+)$", r"\1¶")


def _join(parts: list[pa.Array]) -> pa.Array:
    pieces, followed = [parts[-1]], _has_text(parts[-1])
    for part in reversed(parts[:-1]):
        pieces += [pc.if_else(to_arrow(followed), scalar(SEPARATOR), scalar("")), part]
        followed = followed | _has_text(part)
    return pc.binary_join_element_wise(*reversed(pieces), scalar(""))


def _has_text(texts: pa.Array) -> np.ndarray:
    return to_numpy(pc.binary_length(texts)) > 0
