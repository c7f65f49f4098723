"""Cutting documents into units: clauses and lines, between which an item may begin or end."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reviewer.arrays import utf8_buffers
from reviewer.compiling import inlined, kernel
from reviewer.leaks.excerpts import byte_ranges
from reviewer.leaks.items import WORDS
from reviewer.text.characters import HAN, LATIN, decode
from reviewer.text.tokens import tokenise

_STOPS = tuple(map(ord, "\n\r。？！；?!"))
_ENOUGH_WORDS = 6  # From here on, a comma, a capital or a change of script also ends a unit.
_MOST_WORDS = 16


class Units(NamedTuple):
    document: np.ndarray
    start: np.ndarray
    end: np.ndarray
    """Bytes within the document."""
    words: np.ndarray

    def texts(self, documents: pa.Array) -> pa.Array:
        data, offsets = utf8_buffers(documents)
        base = offsets[self.document]
        return byte_ranges(data, base + self.start, base + self.end)


def cut_units(texts: pa.Array) -> Units:
    """Line breaks help but are not needed, so text that was flattened to one line is cut much the same."""
    _, kinds, starts, ends, bounds = tokenise(texts)
    return Units(*_cut(*utf8_buffers(texts), kinds, starts, ends, bounds, WORDS))


@kernel
def _cut(
    data: np.ndarray,
    offsets: np.ndarray,
    kinds: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    bounds: np.ndarray,
    words_of: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    document, words = np.empty(len(kinds), np.int64), np.empty(len(kinds), np.float32)
    first, last = np.empty(len(kinds), np.int64), np.empty(len(kinds), np.int64)
    count = 0
    for text in range(len(bounds) - 1):
        own, size = data[offsets[text] : offsets[text + 1]], 0.0
        for token in range(bounds[text], bounds[text + 1]):
            if size == 0:
                document[count], first[count] = text, starts[token]
            size += words_of[kinds[token]]
            final = token + 1 == bounds[text + 1]
            following = len(own) if final else starts[token + 1]
            if final or _ends_unit(own, ends[token], following, kinds[token], kinds[token + 1], size):
                last[count], words[count] = closing(own, ends[token], following), size
                count += 1
                size = 0.0
    return document[:count], first[:count], last[:count], words[:count]


@inlined
def _ends_unit(text: np.ndarray, end: int, following: int, kind: int, next_kind: int, size: float) -> bool:
    at = end
    while at < following:
        point, width = decode(text, at)
        at += width
        if point in _STOPS or (point == ord(".") and at < following and size > 1):  # Not `3.5`, nor `A. `.
            return True
    if kind == HAN and next_kind == HAN:
        pause = following > end
    else:
        capital = ord("A") <= text[following] <= ord("Z")
        pause = following - end > 1 or capital or (min(kind, next_kind) == LATIN and max(kind, next_kind) == HAN)
    return size >= (_ENOUGH_WORDS if pause else _MOST_WORDS)


@inlined
def closing(text: np.ndarray, end: int, following: int) -> int:
    """Where a token ends with the punctuation that clings to it. Markup that follows is not punctuation."""
    while end < following and text[end] > ord(" ") and text[end] != ord("<"):
        end += 1
    return end
