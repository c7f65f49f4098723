"""Exact copies: documents whose match texts are equal."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from reviewer.arrays import offsets_of, to_arrow, to_numpy
from reviewer.text.sources import MatchTexts
from reviewer.threads import Engine, in_threads, shards

EMPTY = -1

_STEP_BYTES = 1 << 22


class Distinct(NamedTuple):
    """The different match texts, numbered in digest order.

    Everything later works on these numbers, which is why the order of the rows can't change a result.
    """

    text_of: np.ndarray
    """int32[documents]: the number of each document's text, or `EMPTY`."""
    examples: np.ndarray
    """int64[texts]: a document with that text."""


def distinct_texts(documents: MatchTexts, digests: np.ndarray, engine: Engine = in_threads) -> Distinct:
    """Equal digests are confirmed against the text. Any that turn out to differ are sorted out among themselves."""
    order = np.argsort(digests)
    unsorted = order = order[documents.lengths[order] > 0]
    example_of = np.full(len(digests), EMPTY)
    while len(unsorted):
        first = np.append(True, digests[unsorted[1:]] != digests[unsorted[:-1]])
        example_of[unsorted] = unsorted[first][np.cumsum(first) - 1]
        copies = unsorted[~first]
        steps = shards(offsets_of(documents.lengths[copies]), _STEP_BYTES)
        parts = ((documents.only(copies[step]), documents.only(example_of[copies[step]])) for step in steps)
        unsorted = copies[~np.concatenate(list(engine(_equal, parts)))]
    examples = order[example_of[order] == order]
    number = np.full(len(digests) + 1, EMPTY, np.int32)
    number[examples] = np.arange(len(examples))
    return Distinct(number[example_of], examples)


def _equal(sides: tuple[MatchTexts, MatchTexts]) -> np.ndarray:
    copies, examples = sides
    _, first, repeated = np.unique(examples.rows, return_index=True, return_inverse=True)
    return to_numpy(pc.equal(copies.read(), examples.only(first).read().take(to_arrow(repeated))))
