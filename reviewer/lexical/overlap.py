"""Exact Jaccard and containment of pairs, from their whole sets of shingles."""

import numpy as np
import pyarrow as pa

from reviewer.arrays import offsets_of
from reviewer.compiling import inlined, kernel
from reviewer.lexical.shingles import shingles
from reviewer.ragged import Ragged, concatenate
from reviewer.settings import ScanSettings
from reviewer.text.tokens import tokenise
from reviewer.threads import in_threads, over_texts, shards

FREE = np.uint64(0)


def shingle_sets(texts: pa.Array, settings: ScanSettings) -> Ragged:
    """Each match text's different shingles."""

    def sets_of(shard: pa.Array) -> Ragged:
        return Ragged(*_without_repeats(*shingles(tokenise(shard, settings.unit), settings.shingle_size)))

    return concatenate(over_texts(sets_of, texts))


def overlap(texts: pa.Array, a: np.ndarray, b: np.ndarray, settings: ScanSettings) -> tuple[np.ndarray, np.ndarray]:
    """Jaccard, and containment (the share of the smaller set that is in the larger). Both 0 without tokens."""
    sets = shingle_sets(texts, settings)
    sizes = np.diff(sets.offsets)
    larger, smaller = np.where(sizes[a] >= sizes[b], (a, b), (b, a))
    order = np.argsort(larger)  # The larger text's table is then built once for all its partners.
    larger, smaller = larger[order], smaller[order]
    work = shards(offsets_of(sizes[smaller] + 8), 1 << 21)
    shared = np.empty(len(a), np.int64)
    shared[order] = np.concatenate(list(in_threads(lambda at: _shared(*sets, larger[at], smaller[at]), work)))
    union = sizes[a] + sizes[b] - shared
    return shared / np.maximum(union, 1), shared / np.maximum(np.minimum(sizes[a], sizes[b]), 1)


@kernel
def _without_repeats(values: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    bounds, table = np.zeros(len(offsets), np.int64), np.empty(0, np.uint64)
    count = 0
    for text in range(len(offsets) - 1):
        table, mask = cleared(table, offsets[text + 1] - offsets[text])
        for value in values[offsets[text] : offsets[text + 1]]:
            slot = slot_of(table, mask, value)
            values[np.uint64(count)] = value
            count += table[slot] == FREE
            table[slot] = value
        bounds[text + 1] = count
    return values[:count].copy(), bounds


@kernel
def _shared(values: np.ndarray, offsets: np.ndarray, larger: np.ndarray, smaller: np.ndarray) -> np.ndarray:
    shared, table, mask = np.zeros(len(larger), np.int64), np.empty(0, np.uint64), np.uint64(0)
    for i in range(len(larger)):
        if i == 0 or larger[i] != larger[i - 1]:
            table, mask = cleared(table, offsets[larger[i] + 1] - offsets[larger[i]])
            for value in values[offsets[larger[i]] : offsets[larger[i] + 1]]:
                table[slot_of(table, mask, value)] = value
        count = 0
        for at in range(offsets[smaller[i]], offsets[smaller[i] + 1]):
            count += table[slot_of(table, mask, values[np.uint64(at)])] != FREE
        shared[i] = count
    return shared


@kernel
def cleared(table: np.ndarray, items: int) -> tuple[np.ndarray, np.uint64]:
    """An empty open-addressing table for `items` values, and its mask. Sparse, since probes are branches."""
    size = 16
    while size < (8 if items < 1 << 14 else 3) * items:
        size *= 2
    if size > len(table):
        table = np.empty(size, np.uint64)
    table[:size] = FREE
    return table, np.uint64(size - 1)


@inlined
def slot_of(table: np.ndarray, mask: np.uint64, value: np.uint64) -> np.uint64:
    slot = value >> np.uint64(32) & mask
    while min(table[slot], table[slot] ^ value) != FREE:  # Neither free nor this value.
        slot = slot + np.uint64(1) & mask
    return slot
