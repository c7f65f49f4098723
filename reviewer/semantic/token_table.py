"""Rough vectors from the model's input-token table: a hundred times cheaper, and only fit to nominate."""

from functools import partial
from itertools import chain

import numpy as np
from scipy import sparse

from reviewer.arrays import offsets_of
from reviewer.progress import Progress, silent, tracked
from reviewer.semantic.encoder import Encoder, unit_length
from reviewer.text.sources import MatchTexts
from reviewer.threads import Engine, in_threads, shards

_PRIOR_TEXTS = 20  # Centring a handful of texts on their own mean would push them all apart.


def rough_vectors(
    texts: MatchTexts, encoder: Encoder, engine: Engine = in_threads, progress: Progress = silent
) -> np.ndarray:
    """float32[texts, dimensions]: token vectors weighted by `(1 + log tf) * idf`, averaged and centred."""
    table, order = encoder.token_table(), np.argsort(texts.rows)  # The file is read in order.
    steps = [order[step] for step in shards(offsets_of(texts.lengths[order]))]
    counted = engine(partial(_count, encoder, len(table)), map(texts.only, steps))
    counts = list(tracked(counted, len(steps), "Reading with the token table", progress))
    holders = sum(np.bincount(part.indices, minlength=len(table)) for part in counts)
    idf = (1 + np.log((1 + len(texts)) / (1 + holders))).astype(np.float32)
    vectors = np.empty((len(texts), table.shape[1]), np.float32)

    def average(step: np.ndarray, part: sparse.csr_array) -> None:
        part.data = (1 + np.log(part.data)) * idf[part.indices]
        vectors[step] = unit_length(part @ table)

    list(in_threads(lambda job: average(*job), zip(steps, counts, strict=True)))
    centre = (vectors.sum(axis=0, dtype=np.float64) / (len(texts) + _PRIOR_TEXTS)).astype(np.float32)
    for step in steps:
        vectors[step] = unit_length(vectors[step] - centre)
    return vectors


def _count(encoder: Encoder, vocabulary: int, texts: MatchTexts) -> sparse.csr_array:
    return token_counts(encoder.token_ids(texts.read().to_pylist()), vocabulary)


def token_counts(ids: list[list[int]], vocabulary: int) -> sparse.csr_array:
    """float32[texts, vocabulary]."""
    offsets = offsets_of(np.fromiter(map(len, ids), np.int64, len(ids)))
    flat = np.fromiter(chain.from_iterable(ids), np.int32, offsets[-1])
    counts = sparse.csr_array(
        (np.ones(len(flat), np.float32), flat, offsets.astype(np.int32)), shape=(len(ids), vocabulary)
    )
    counts.sum_duplicates()
    return counts.copy()  # Without the room that repeated tokens took.
