"""Exact copies: documents whose match texts are equal."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reviewer.arrays import utf8_buffers
from reviewer.compiling import kernel
from reviewer.text.digests import digests

EMPTY = -1


class Distinct(NamedTuple):
    """The different match texts, numbered in digest order.

    Everything later works on these numbers, which is why the order of the rows can't change a result.
    """

    text_of: np.ndarray
    """int32[documents]: the number of each document's text, or `EMPTY`."""
    examples: np.ndarray
    """int64[texts]: a document with that text."""
    digests: np.ndarray
    """uint64[texts], ascending."""


def distinct_texts(match_texts: pa.Array) -> Distinct:
    keys = digests(match_texts)
    text_of, examples = _number(*utf8_buffers(match_texts), keys, np.argsort(keys))
    return Distinct(text_of, examples, keys[examples])


@kernel
def _number(
    data: np.ndarray, offsets: np.ndarray, keys: np.ndarray, order: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    text_of = np.full(len(keys), EMPTY, np.int32)
    examples = np.empty(len(keys), np.int64)
    count = 0
    for row in order:
        if offsets[row] == offsets[row + 1]:
            continue
        text = count - 1
        while text >= 0 and keys[examples[text]] == keys[row]:  # Equal digests are confirmed against the text.
            if _equal(data, offsets, row, examples[text]):
                text_of[row] = text
                break
            text -= 1
        else:
            text_of[row], examples[count] = count, row
            count += 1
    return text_of, examples[:count]


@kernel
def _equal(data: np.ndarray, offsets: np.ndarray, x: int, y: int) -> bool:
    left, right = data[offsets[x] : offsets[x + 1]], data[offsets[y] : offsets[y + 1]]
    differences = len(left) ^ len(right)
    for i in range(min(len(left), len(right))):
        differences |= left[i] ^ right[i]
    return differences == 0
