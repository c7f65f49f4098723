"""A token-level diff of two original texts, laid out in rows for showing them side by side."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from rapidfuzz.distance import Indel, Levenshtein

from reviewer.arrays import positions, strings, utf8_buffers
from reviewer.text.meaning import NUMBER, roles
from reviewer.text.tokens import indentation, tokenise

MOST_COMPARED = 100_000
"""Tokens of each text that are aligned, from their first difference on. Any more are shown unmarked."""

Mark = Literal["same", "changed", "number", "negation"]
Segment = tuple[str, Mark]
Fold = Literal["", "unchanged", "changed", "not compared"]

_MARKS: tuple[Mark, ...] = ("same", "changed", "number", "negation")
_FOLD_FROM = {"unchanged": 160, "changed": 480}  # In tokens. A sixth of that stays in view at each end.
_SUBSEQUENCE_LIMIT = 10_000  # Aligning by common subsequence reads better, but its memory is quadratic.


class Row(NamedTuple):
    """The two sides' segments, joined over all rows, are exactly the two texts."""

    left: list[Segment]
    right: list[Segment]
    fold: Fold = ""
    """Why a reader may leave this row closed."""


class _Block(NamedTuple):
    kind: Fold
    left: range
    right: range


class _Side:
    def __init__(self, text: str) -> None:
        array = strings([text])
        tokens, words = tokenise(array, "literal"), tokenise(array)
        self.data, self.starts, self.ends = text.encode(), tokens.starts, tokens.ends
        self.keys = tokens.hashes + np.maximum(indentation(*utf8_buffers(array), tokens), 0).astype(np.uint64)
        self.roles = np.append(roles(array, words)[0], 0)[positions(words.starts, tokens.starts)]
        inner = (self.roles[:-2] == NUMBER) & (self.roles[2:] == NUMBER) & (self.starts[2:] - self.ends[:-2] == 1)
        self.roles[1:-1][inner] = NUMBER  # The point of 1.5.
        self.changed = np.zeros(len(self.keys), bool)

    def starts_line(self, token: int) -> bool:
        return token > 0 and b"\n" in self.data[self.ends[token - 1] : self.starts[token]]

    def segments(self, start: int, stop: int) -> list[Segment]:
        """The tokens in a range with the space after them. Space between two like marks takes that mark."""
        marks = self.changed[start:stop] * (1 + self.roles[start:stop])
        edges = np.flatnonzero(np.diff(marks, prepend=-1, append=-1)).tolist()
        parts, at = [], self._edge(start)
        for first, end in pairwise(edges):
            if marks[first]:
                begin, finish = self.starts[start + first], self.ends[start + end - 1]
                parts += [(self.data[at:begin], 0), (self.data[begin:finish], marks[first])]
                at = finish
        parts.append((self.data[at : self._edge(stop)], 0))
        return [(part.decode(), _MARKS[mark]) for part, mark in parts if part]

    def _edge(self, token: int) -> int:
        """The byte at which a row that starts with this token starts: indentation stays with its line."""
        if token == 0 or token == len(self.keys):
            return token and len(self.data)
        return self.data.rfind(b"\n", self.ends[token - 1], self.starts[token]) + 1 or int(self.starts[token])


@lru_cache(maxsize=256)
def diff(a: str, b: str) -> list[Row]:
    left, right = _Side(a), _Side(b)
    if not len(left.keys) or not len(right.keys):
        return [Row([(a, "changed")], [(b, "changed")])]
    blocks = [block for block in _align(left.keys, right.keys) if block.left or block.right]
    for kind, first, second in blocks:
        left.changed[first.start : first.stop] = right.changed[second.start : second.stop] = kind == "changed"
    rows, (x, y) = [], (0, 0)
    for fold, end_x, end_y in _row_ends(blocks, left, right):
        if (end_x, end_y) != (x, y):
            rows.append(Row(left.segments(x, end_x), right.segments(y, end_y), fold))
        x, y = end_x, end_y
    return rows


def _row_ends(blocks: list[_Block], left: _Side, right: _Side) -> Iterator[tuple[Fold, int, int]]:
    """Rows end around long stretches, and where both texts start a line, which keeps the sides level."""
    for kind, first, second in blocks:
        if max(len(first), len(second)) > _FOLD_FROM.get(kind, 0):
            shown = _FOLD_FROM.get(kind, 0) // 6
            inner = [side[shown : max(len(side) - shown, shown)] for side in (first, second)]
            yield "", inner[0].start, inner[1].start
            yield kind, inner[0].stop, inner[1].stop
        elif kind == "unchanged":
            for x, y in zip(first, second, strict=True):
                if left.starts_line(x) and right.starts_line(y):
                    yield "", x, y
    yield "", len(left.keys), len(right.keys)


def _align(a: np.ndarray, b: np.ndarray) -> Iterator[_Block]:
    x, y = _window(a, b), _window(b, a)
    yield _Block("changed", range(x.start), range(y.start))
    shared = min(len(x), len(y))
    same = int(np.append(a[x.start : x.start + shared] != b[y.start : y.start + shared], True).argmax())
    skipped = max(same - 1, 0) if max(len(x), len(y)) > MOST_COMPARED else 0
    yield _Block("unchanged", x[:skipped], y[:skipped])
    head_x, head_y = x[skipped : skipped + MOST_COMPARED], y[skipped : skipped + MOST_COMPARED]
    yield from _aligned(a, b, head_x, head_y)
    yield _Block("not compared", range(head_x.stop, x.stop), range(head_y.stop, y.stop))
    yield _Block("changed", range(x.stop, len(a)), range(y.stop, len(b)))


def _aligned(a: np.ndarray, b: np.ndarray, x: range, y: range) -> Iterator[_Block]:
    # Small numbers, because rapidfuzz hashes list items as Python does, which folds 64-bit values.
    numbers = np.unique(np.concatenate([a[x.start : x.stop], b[y.start : y.stop]]), return_inverse=True)[1]
    first, second = numbers[: len(x)].tolist(), numbers[len(x) :].tolist()
    long = max(len(x), len(y)) > _SUBSEQUENCE_LIMIT
    steps = Levenshtein.opcodes(first, second, score_hint=64) if long else Indel.opcodes(first, second)
    i = j = 0
    for match in steps.as_matching_blocks():
        yield _Block("changed", x[i : match.a], y[j : match.b])
        i, j = match.a + match.size, match.b + match.size
        yield _Block("unchanged", x[match.a : i], y[match.b : j])


def _window(own: np.ndarray, other: np.ndarray) -> range:
    """Where a much shorter text sits in this one. Left to itself, an alignment scatters it over the whole."""
    if len(own) < 2 * len(other) or len(other) < 3:
        return range(len(own))
    triples = [keys[:-2] * np.uint64(961) + keys[1:-1] * np.uint64(31) + keys[2:] for keys in (own, other)]
    hits = np.flatnonzero(np.isin(*triples))
    if 2 * len(hits) < len(other):
        return range(len(own))
    ends = np.searchsorted(hits, hits + len(other) * 5 // 4)
    best = int(np.argmax(ends - np.arange(len(hits))))
    return range(int(hits[best]), int(hits[ends[best] - 1]) + 3)
