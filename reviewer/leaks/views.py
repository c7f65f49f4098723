"""The benchmark as vectors. A view is a text that a paraphrase may stand for: an item, or its question alone."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from reviewer.arrays import strings, to_arrow
from reviewer.leaks.item_index import ORDINARY, ItemIndex
from reviewer.leaks.items import Item, word_counts
from reviewer.progress import Progress
from reviewer.semantic.encoder import Encoder, unit_length
from reviewer.semantic.token_table import token_counts
from reviewer.semantic.vectors import embed
from reviewer.text.tokens import tokenise

QUESTION_WORDS = 16
"""A question with this many words of its own is also sought without its choices."""

_NEIGHBOURS = 10
_PRIOR_VIEWS = 20  # Centring a handful of views on their own mean would push them all apart.
_HIGHEST_BACKGROUND = 0.9


class TokenTable(NamedTuple):
    """Rough vectors that add up: a window's is the sum of its units'. Only the benchmark shapes them."""

    rows: np.ndarray
    weights: np.ndarray
    centre: np.ndarray

    def vectors(self, counts: sparse.csr_array) -> np.ndarray:
        weighted = sparse.csr_array(
            (counts.data * self.weights[counts.indices], counts.indices, counts.indptr), counts.shape
        )
        return weighted @ self.rows - np.outer(weighted.sum(axis=1), self.centre)


class Views(NamedTuple):
    """In order of length."""

    item: np.ndarray
    words: np.ndarray
    table: TokenTable
    rough: np.ndarray
    vectors: np.ndarray

    def background(self, vectors: np.ndarray, items: np.ndarray) -> np.ndarray:
        """What a text on the same topic scores: each vector's mean cosine with the nearest views of other items.

        A small benchmark has no near neighbours to show this, so there an empirical floor stands in for them.
        """
        out, count = np.zeros(len(vectors)), min(_NEIGHBOURS, len(self.item))
        for start in range(0, len(vectors), 512):
            step = slice(start, start + 512)
            cosines = np.where(items[step, None] == self.item, 0, vectors[step] @ self.vectors.T)
            out[step] = np.partition(cosines, -count, axis=1)[:, -count:].mean(axis=1)
        return np.clip(out, np.interp(np.log10(len(self.item)), [2, 3], [0.6, 0.45]), _HIGHEST_BACKGROUND)


def item_views(
    items: Sequence[Item], index: ItemIndex, encoder: Encoder, cache: Path | None, progress: Progress
) -> Views | None:
    """None if every item is short: a few words mean much the same as too many other texts."""
    owners, texts = _texts(items, index)
    if not len(owners):
        return None
    words = word_counts(tokenise(texts))
    order = np.argsort(words, kind="stable")
    texts = texts.take(to_arrow(order))
    rows = _unit_rows(encoder)
    counts = piece_counts(texts, encoder, len(rows))
    table = _token_table(rows, counts)
    counts.data = 1 + np.log(counts.data)
    vectors = embed(texts, encoder, cache, lambda _, done, total: progress("Embedding the items", done, total))
    return Views(owners[order], words[order], table, unit_length(table.vectors(counts)), vectors)


def piece_counts(texts: pa.Array, encoder: Encoder, vocabulary: int) -> sparse.csr_array:
    return token_counts(encoder.token_ids(pc.utf8_lower(texts).to_pylist()), vocabulary)


@lru_cache(maxsize=1)
def _unit_rows(encoder: Encoder) -> np.ndarray:
    return unit_length(encoder.token_table())


def _texts(items: Sequence[Item], index: ItemIndex) -> tuple[np.ndarray, pa.Array]:
    entries = index.entries
    views = []
    for number in np.flatnonzero(entries.path[: len(items)] == ORDINARY).tolist():
        item, first = items[number], entries.bounds[number]
        views.append((number, item.text))
        if item.choices and entries.weights[first : entries.part_end[first]].sum() >= QUESTION_WORDS:
            views.append((number, item.question))
    return np.array([number for number, _ in views], np.int64), strings(text for _, text in views)


def _token_table(rows: np.ndarray, counts: sparse.csr_array) -> TokenTable:
    views = counts.shape[0]
    weights = np.log((2 + views) / (1 + np.bincount(counts.indices, minlength=len(rows)))).astype(np.float32)
    mass = counts.sum(axis=0) * weights
    centre = (mass @ rows) / mass.sum() * views / (views + _PRIOR_VIEWS)
    return TokenTable(rows, weights, centre.astype(np.float32))
