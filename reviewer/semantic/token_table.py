"""Rough vectors from the model's input-token table: hundreds of times cheaper, and only fit to nominate.

Texts are cut into words by the product's own tokeniser, and the model's much slower one sees each distinct word
rather than each text. Whatever depends on the corpus is learnt from a sample, so one pass makes the vectors.
"""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from threadpoolctl import threadpool_limits

from reviewer.arrays import from_utf8_buffers, offsets_of, to_arrow, to_numpy, utf8_buffers
from reviewer.progress import Progress, silent, tracked
from reviewer.semantic.encoder import Encoder, unit_length
from reviewer.text.characters import UNSPACED
from reviewer.text.sources import MatchTexts
from reviewer.text.tokens import tokenise
from reviewer.threads import Engine, in_threads, shards

_STEP_BYTES = 1 << 20
_VECTOR_BYTES = 200  # A text's vector costs about as much as reading this many bytes of it.
_SAMPLE_STEPS = 8
_PRIOR_TEXTS = 20  # Centring a handful of texts on their own mean would push them all apart.
_MOST_VARIANCE = 16  # Times that of the median direction. Empirical.


@dataclass(frozen=True)
class TokenTable:
    """Called on texts, it gives their token vectors weighted by `(1 + log tf) * idf`, averaged, centred and damped."""

    encoder: Encoder
    words: pa.Array
    pieces: sparse.csr_array
    """float32[words, vocabulary]: how the model spells the sample's words."""
    idf: np.ndarray
    centre: np.ndarray
    damping: np.ndarray

    @classmethod
    def learnt(cls, texts: MatchTexts, encoder: Encoder) -> "TokenTable":
        """Texts come in digest order, so the first are a random sample that doesn't depend on the order of rows."""
        sample = list(in_threads(lambda step: _words(texts.only(step).read()), steps_of(texts)[:_SAMPLE_STEPS]))
        words = pc.unique(pa.concat_arrays([words for words, _ in sample]))
        table = cls(encoder, words, _spelt(words, encoder), np.empty(0), np.empty(0), np.empty(0))
        parts = list(in_threads(lambda part: table._counts(*part), sample))
        size = sum(part.shape[0] for part in parts)
        holders = sum(np.bincount(part.indices, minlength=encoder.vocabulary) for part in parts)
        table = replace(table, idf=(1 + np.log((1 + size) / (1 + holders))).astype(np.float32))
        vectors = np.concatenate(list(in_threads(table._averages, parts)))
        centre = (vectors.sum(axis=0, dtype=np.float64) / (size + _PRIOR_TEXTS)).astype(np.float32)
        with threadpool_limits(1, "blas"):  # Or the last bits would depend on the number of cores.
            return replace(table, centre=centre, damping=_damping(unit_length(vectors - centre)))

    def __call__(self, texts: MatchTexts) -> np.ndarray:
        vectors = self._averages(self._counts(*_words(texts.read()))) - self.centre
        return unit_length(vectors - vectors @ self.damping @ self.damping.T)

    def _counts(self, words: pa.Array, uses: sparse.csr_array) -> sparse.csr_array:
        """float32[texts, vocabulary]."""
        places = pc.index_in(words, self.words)
        known = to_numpy(places.is_valid())
        rows = [self.pieces[to_numpy(places.drop_null())], _spelt(words.filter(places.is_null()), self.encoder)]
        return uses @ sparse.vstack(rows, "csr")[np.argsort(np.argsort(~known, kind="stable"))]

    def _averages(self, counts: sparse.csr_array) -> np.ndarray:
        used = np.bincount(counts.indices, minlength=len(self.idf)) > 0
        weights = (1 + np.log(counts.data)) * self.idf[counts.indices]
        columns = np.cumsum(used, dtype=np.int32)[counts.indices] - 1
        rows = self.encoder.token_table(np.flatnonzero(used))
        return unit_length(sparse.csr_array((weights, columns, counts.indptr), (counts.shape[0], len(rows))) @ rows)


def rough_vectors(
    texts: MatchTexts, table: TokenTable, engine: Engine = in_threads, progress: Progress = silent
) -> np.ndarray:
    """float32[texts, dimensions], of unit length."""
    vectors, steps = np.empty((len(texts), len(table.centre)), np.float32), steps_of(texts)
    parts = tracked(engine(table, map(texts.only, steps)), len(steps), "Reading with the token table", progress)
    with threadpool_limits(1, "blas"):  # The engine already fills the cores.
        for step, part in zip(steps, parts, strict=True):
            vectors[step] = part
    return vectors


def steps_of(texts: MatchTexts) -> list[slice]:
    """Runs of texts that take about equally long."""
    return shards(offsets_of(texts.lengths + _VECTOR_BYTES), _STEP_BYTES)


def token_counts(ids: list[list[int]], vocabulary: int) -> sparse.csr_array:
    """float32[texts, vocabulary]."""
    offsets = offsets_of(np.fromiter(map(len, ids), np.int64, len(ids)))
    counts = _tallied(np.fromiter(chain.from_iterable(ids), np.int32, offsets[-1]), offsets, vocabulary)
    counts.sum_duplicates()
    return counts.copy()  # Without the room that repeated tokens took.


def _damping(vectors: np.ndarray) -> np.ndarray:
    """float32[dimensions, strong directions]: `v - v @ d @ d.T` caps the variance along each of them.

    In a corpus of two languages, one direction would else give any two long texts of a language a cosine near 0.8.
    """
    size, exact = max(len(vectors), 1), vectors.astype(np.float64)
    variances, directions = np.linalg.eigh(exact.T @ exact / size)
    cap = max(_MOST_VARIANCE * np.median(variances), _PRIOR_TEXTS / size)
    strong = variances > cap
    return (directions[:, strong] * np.sqrt(1 - np.sqrt(cap / variances[strong]))).astype(np.float32)


def _tallied(columns: np.ndarray, offsets: np.ndarray, width: int) -> sparse.csr_array:
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, offsets.astype(np.int32)), shape=(len(offsets) - 1, width))


def _spelt(words: pa.Array, encoder: Encoder) -> sparse.csr_array:
    return token_counts(encoder.token_ids(words.to_pylist()), encoder.vocabulary)


def _words(texts: pa.Array) -> tuple[pa.Array, sparse.csr_array]:
    """The texts' words in lower case, and float32[texts, words]: each use of one.

    A Han character is a word. Single letters of kana or Thai mean nothing, so a run of them is one word.
    """
    tokens, (data, offsets) = tokenise(texts), utf8_buffers(texts)
    base = np.repeat(offsets[:-1], np.diff(tokens.offsets))
    edges, bounds = np.stack([base + tokens.starts, base + tokens.ends], axis=1).ravel(), tokens.offsets
    letters = np.flatnonzero((tokens.kinds == UNSPACED) & (tokens.starts > 0))
    joined = letters[(tokens.kinds[letters - 1] == UNSPACED) & (edges[2 * letters] == edges[2 * letters - 1])]
    if len(joined):
        edges, bounds = np.delete(edges, [2 * joined - 1, 2 * joined]), bounds - np.searchsorted(joined, bounds)
    words_and_gaps = from_utf8_buffers(data, np.append(edges, offsets[-1]))
    uses = words_and_gaps.take(to_arrow(np.arange(0, len(edges), 2))).dictionary_encode()
    return pc.utf8_lower(uses.dictionary), _tallied(to_numpy(uses.indices), bounds, len(uses.dictionary))
