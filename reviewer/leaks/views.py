"""The benchmark as vectors. A view is a text that a paraphrase may stand for: an item, or its question alone."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from reviewer.arrays import strings, to_arrow
from reviewer.leaks.item_index import ORDINARY, ItemIndex
from reviewer.leaks.items import Item, item_texts, languages_of, word_counts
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
_TWIN = 0.9  # The cosine from which another item says the same, and so is no rival.
_SAMPLED_ROWS = 25_000
_STEP = 512


class TokenTable(NamedTuple):
    """Rough vectors that add up: a window's is the sum of its units'. The corpus does not shape them."""

    rows: np.ndarray
    weights: np.ndarray
    centre: np.ndarray
    whitening: np.ndarray | None = None

    def vectors(self, counts: sparse.csr_array) -> np.ndarray:
        weighted = sparse.csr_array(
            (counts.data * self.weights[counts.indices], counts.indices, counts.indptr), counts.shape
        )
        centred = weighted @ self.rows - np.outer(weighted.sum(axis=1), self.centre)
        return centred if self.whitening is None else centred @ self.whitening


class Views(NamedTuple):
    """In order of length."""

    item: np.ndarray
    words: np.ndarray
    language: np.ndarray
    """Its item's."""
    table: TokenTable
    rough: np.ndarray
    """A table for texts in the item's script, and the views' vectors from it."""
    bridge: TokenTable
    bridged: np.ndarray
    """The same for other scripts."""
    vectors: np.ndarray
    """The transformer's."""

    def background(self, vectors: np.ndarray, items: np.ndarray) -> np.ndarray:
        """What a text on the same topic scores: each vector's mean cosine with the nearest views of other items.

        A small benchmark has no near neighbours to show this, so there an empirical floor stands in for them.
        """
        out, count = np.zeros(len(vectors)), min(_NEIGHBOURS, len(self.item))
        for step, cosines in self._with_other_items(vectors, items):
            out[step] = np.partition(cosines, -count, axis=1)[:, -count:].mean(axis=1)
        return np.clip(out, np.interp(np.log10(len(self.item)), [2, 3], [0.6, 0.45]), _HIGHEST_BACKGROUND)

    def rival(self, vectors: np.ndarray, views: np.ndarray) -> np.ndarray:
        """Each vector's cosine with the nearest other item that does not say the same as its own view."""
        out = np.zeros(len(vectors))
        for step, cosines in self._with_other_items(vectors, self.item[views]):
            out[step] = cosines.max(axis=1, initial=0, where=self.vectors[views[step]] @ self.vectors.T < _TWIN)
        return out

    def _with_other_items(self, vectors: np.ndarray, items: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        for start in range(0, len(vectors), _STEP):
            step = slice(start, start + _STEP)
            yield step, np.where(items[step, None] == self.item, 0, vectors[step] @ self.vectors.T)


def item_views(
    items: Sequence[Item], index: ItemIndex, encoder: Encoder, cache: Path | None, progress: Progress
) -> Views | None:
    """None if every item is short: a few words mean much the same as too many other texts."""
    owners, texts = _texts(items, index)
    if not len(owners):
        return None
    words = word_counts(tokenise(texts))
    order = np.argsort(words, kind="stable")
    owners, texts = owners[order], texts.take(to_arrow(order))
    counts = piece_counts(texts, encoder)
    table, bridge = _token_table(_unit_rows(encoder), counts), _bridge(encoder)
    counts.data = 1 + np.log(counts.data)
    rough = unit_length(table.vectors(counts))
    bridged = unit_length(bridge._replace(weights=bridge.weights * table.weights).vectors(counts))
    vectors = embed(texts, encoder, cache, lambda _, done, total: progress("Embedding the items", done, total))
    languages = languages_of(item_texts(items))[owners]
    return Views(owners, words[order], languages, table, rough, bridge, bridged, vectors)


def piece_counts(texts: pa.Array, encoder: Encoder) -> sparse.csr_array:
    return token_counts(encoder.token_ids(pc.utf8_lower(texts).to_pylist()), encoder.vocabulary)


@lru_cache(maxsize=1)
def _bridge(encoder: Encoder) -> TokenTable:
    """A word and its translation differ most along the table's main directions, so whitening brings them together.

    The benchmark can't tell which pieces of another language are common, but a vocabulary lists those first. The
    power is empirical.
    """
    rows = _unit_rows(encoder)
    sample = rows[:: -(-len(rows) // _SAMPLED_ROWS)]
    variances, directions = np.linalg.eigh(np.cov(sample.T))
    whitening = directions / np.sqrt(variances + np.quantile(variances, 0.2))
    weights = (np.log(np.arange(len(rows)) + 2) / np.log(len(rows))) ** 3
    return TokenTable(rows, weights.astype(np.float32), sample.mean(axis=0), whitening.astype(np.float32))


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
