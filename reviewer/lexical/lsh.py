"""Locality-sensitive hashing: from signatures to the pairs worth verifying."""

from typing import NamedTuple

import numpy as np

from reviewer.arrays import sorted_set
from reviewer.compiling import kernel
from reviewer.lexical.banding import Banding
from reviewer.text.digests import mix
from reviewer.threads import in_threads

BUCKET_LIMITS = (1000, 100, 10)
"""Buckets up to a limit are expanded to all their pairs. The first limit within the pair budget is used."""
PIVOTS = 64
"""The most members of one oversized bucket that the rest are compared with."""

_PAIRS_A_TEXT, _PAIRS_ANYWAY = 20, 3_000_000
_LOW = np.uint64(0xFFFFFFFF)
_UNEXPANDED = -1


class Sketches(NamedTuple):
    """What LSH needs of the signatures, at under two thirds of their size."""

    keys: np.ndarray
    """uint32[texts, bands]."""
    low_bytes: np.ndarray
    """uint8[texts, permutations]: enough to count agreement, since they agree by chance once in 256."""


class Collisions(NamedTuple):
    a: np.ndarray
    b: np.ndarray
    pivots: np.ndarray
    """The texts that others were compared with instead of with each other."""
    truncated: np.ndarray
    """The members of oversized buckets."""
    truncated_buckets: int


def sketch(signatures: np.ndarray, banding: Banding) -> Sketches:
    return Sketches(_band_keys(signatures, banding.bands, banding.rows), signatures.astype(np.uint8))


def collide(sketches: Sketches, order: np.ndarray, banding: Banding) -> Collisions:
    """Pairs among the texts in `order` that share a band and whose signatures mostly agree.

    An oversized bucket's members are compared with its first in `order`, the pivot; those that don't match
    it are compared with the first of them, and so on.
    """
    keys, low_bytes = sketches.keys[order], sketches.low_bytes[order]
    buckets = list(in_threads(lambda band: _shared_keys(keys[:, band]), range(banding.bands)))
    for limit in BUCKET_LIMITS:
        budget = max(_PAIRS_A_TEXT * len(order), _PAIRS_ANYWAY) if limit > BUCKET_LIMITS[-1] else 1 << 62
        if found := _expand_all(buckets, low_bytes, banding, limit, budget):
            return Collisions(*(order[texts] for texts in found[:4]), found.truncated_buckets)  # type: ignore[call-arg]
    raise AssertionError("The last limit has no budget.")


def _shared_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The members of every bucket of two or more, back to back, and the buckets' bounds."""
    packed = keys.astype(np.uint64) << np.uint64(32) | np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    return _runs(packed)


def _expand_all(
    buckets: list[tuple[np.ndarray, np.ndarray]],
    low_bytes: np.ndarray,
    banding: Banding,
    limit: int,
    budget: int,
) -> Collisions | None:
    bucket_of = np.full((len(low_bytes), banding.bands), _UNEXPANDED, np.int32)
    truncated, pivots = np.zeros(len(low_bytes), bool), np.zeros(len(low_bytes), bool)
    oversized = sum(_mark(*each, limit, bucket_of[:, band], truncated) for band, each in enumerate(buckets))

    def expand(band: int) -> tuple[np.ndarray, int]:
        return _expand(*buckets[band], band, bucket_of, low_bytes, banding.agreement, limit, budget, pivots)

    found = []
    spent = 0
    for pairs, expanded in in_threads(expand, range(banding.bands)):
        found.append(pairs)
        spent += expanded
        if spent > budget:
            return None
    packed = sorted_set(np.concatenate(found))
    return Collisions(packed >> 32, packed & 0xFFFFFFFF, np.flatnonzero(pivots), np.flatnonzero(truncated), oversized)


@kernel
def _band_keys(signatures: np.ndarray, bands: int, rows: int) -> np.ndarray:
    keys = np.empty((len(signatures), bands), np.uint32)
    for text in range(len(signatures)):
        for band in range(bands):
            state = np.uint64(0)
            for row in range(band * rows, (band + 1) * rows):
                state = (state + np.uint64(signatures[text, row])) * np.uint64(0x9E3779B97F4A7C15)
            keys[text, band] = mix(state) & _LOW
    return keys


@kernel
def _runs(packed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    members, bounds = np.empty(len(packed), np.int32), np.zeros(len(packed) // 2 + 1, np.int32)
    start = count = 0
    for end in range(1, len(packed) + 1):
        if end < len(packed) and packed[end] ^ packed[start] <= _LOW:
            continue
        if end - start > 1:
            for i in range(start, end):
                members[bounds[count] + i - start] = packed[i] & _LOW
            bounds[count + 1] = bounds[count] + end - start
            count += 1
        start = end
    return members[: bounds[count]].copy(), bounds[: count + 1].copy()


@kernel
def _mark(members: np.ndarray, bounds: np.ndarray, limit: int, bucket_of: np.ndarray, truncated: np.ndarray) -> int:
    """Note each text's bucket in one band, or that it is oversized. Returns how many are."""
    oversized = 0
    for bucket in range(len(bounds) - 1):
        too_large = bounds[bucket + 1] - bounds[bucket] > limit
        oversized += too_large
        for text in members[bounds[bucket] : bounds[bucket + 1]]:
            truncated[text] |= too_large
            bucket_of[text] = _UNEXPANDED if too_large else bucket
    return oversized


@kernel
def _expand(
    members: np.ndarray,
    bounds: np.ndarray,
    band: int,
    bucket_of: np.ndarray,
    low_bytes: np.ndarray,
    agreement: int,
    limit: int,
    budget: int,
    pivots: np.ndarray,
) -> tuple[np.ndarray, int]:
    """One band's pairs, packed as `x << 32 | y`, and how many came from buckets within the limit."""
    out = np.empty(2 * len(members) + 16, np.int64)
    count = expanded = 0
    for bucket in range(len(bounds) - 1):
        left = members[bounds[bucket] : bounds[bucket + 1]].copy()
        size = len(left)
        oversized = size > limit
        room = count + (size if oversized else size * size // 2)
        if room > len(out):
            out = np.concatenate((out, np.empty(room, np.int64)))
        for _ in range(PIVOTS if oversized else size - 1):
            x, staying = left[0], 0
            for i in range(1, size):
                y = left[i]
                if _agreement(low_bytes, x, y) >= agreement:
                    if not _met_before(bucket_of, x, y, band):
                        out[count] = np.int64(x) << 32 | y
                        count += 1
                        expanded += not oversized
                    if oversized:
                        pivots[x] = True
                        continue
                left[staying] = y
                staying += 1
            size = staying
        if expanded > budget:
            break
    return out[:count].copy(), expanded


@kernel
def _agreement(low_bytes: np.ndarray, x: int, y: int) -> int:
    same = np.int16(0)
    for k in range(low_bytes.shape[1]):
        same = np.int16(same + (low_bytes[np.uint32(x), k] == low_bytes[np.uint32(y), k]))
    return same  # type: ignore[return-value]


@kernel
def _met_before(bucket_of: np.ndarray, x: int, y: int, band: int) -> bool:
    for earlier in range(band):  # noqa: SIM110 (Numba has no `any` over a generator)
        if bucket_of[x, earlier] == bucket_of[y, earlier] != _UNEXPANDED:
            return True
    return False
