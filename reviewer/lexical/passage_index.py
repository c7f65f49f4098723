"""The passage index: which short texts own a shingle. Long texts are streamed past it."""

from typing import Any, NamedTuple

import numpy as np

from reviewer.compiling import inlined

_FILTER_BITS_A_KEY = 16


class PassageIndex(NamedTuple):
    keys: np.ndarray
    """uint64: the different shingles, ascending."""
    offsets: np.ndarray
    """int64[keys + 1]: key `k` belongs to `owners[offsets[k]:offsets[k + 1]]`."""
    owners: np.ndarray
    filter: np.ndarray
    """uint64: a Bloom filter, a word for each key. Small enough to stay in cache, it ends most look-ups."""
    first_key: np.ndarray
    """int32, one for each word of the filter: the first key that falls in it."""
    shift: np.uint64


def passage_index(shingles: np.ndarray, owners: np.ndarray) -> PassageIndex:
    """An index in which `shingles[i]` belongs to `owners[i]`. A repeated entry stays repeated."""
    order = np.argsort(shingles)
    shingles = shingles[order]
    starts = np.flatnonzero(np.append(True, shingles[1:] != shingles[:-1])[: len(shingles)])
    keys = shingles[starts]
    bits = max((_FILTER_BITS_A_KEY * len(keys)).bit_length(), 16)
    top = keys >> np.uint64(64 - bits)
    word = (top >> np.uint64(6)).astype(np.int64)
    words = np.zeros(1 << bits - 6, np.uint64)
    np.bitwise_or.at(words, word, _bits(top, keys))
    first_key = np.append(0, np.cumsum(np.bincount(word, minlength=len(words)))).astype(np.int32)
    return PassageIndex(keys, np.append(starts, len(shingles)), owners[order], words, first_key, np.uint64(64 - bits))


def _bits(top: Any, shingle: Any) -> Any:
    """A key's bits in its word of the filter. Three let a tenth as many strangers through as one."""
    one, low = np.uint64(1), np.uint64(63)
    return one << (top & low) | one << (shingle >> np.uint64(24) & low) | one << (shingle >> np.uint64(18) & low)


_inlined_bits = inlined(_bits)


@inlined
def may_hold(words: np.ndarray, shift: np.uint64, shingle: np.uint64) -> bool:
    """The quick test, given an index's `filter` and `shift`. False means that `find` would find nothing."""
    top = shingle >> shift
    bits = _inlined_bits(top, shingle)
    return words[top >> np.uint64(6)] & bits == bits


@inlined
def find(keys: np.ndarray, first_key: np.ndarray, shift: np.uint64, shingle: np.uint64) -> int:
    """The shingle's position in an index's `keys`, or -1."""
    word = shingle >> shift >> np.uint64(6)
    found = -1
    for key in range(first_key[word], first_key[word + np.uint64(1)]):
        if keys[key] == shingle:
            found = key
    return found
