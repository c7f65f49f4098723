"""The kernels of LSH: band keys, buckets, and the pairs within a bucket."""

import numpy as np

from reviewer.compiling import inlined, kernel
from reviewer.text.digests import mix

PIVOTS = 64
"""The most members of one oversized bucket that the rest are compared with."""

_LOW = np.uint64(0xFFFFFFFF)


@kernel
def band_keys(signatures: np.ndarray, bands: int, rows: int) -> np.ndarray:
    """uint32[texts, bands]."""
    keys = np.empty((len(signatures), bands), np.uint32)
    for text in range(len(signatures)):
        for band in range(bands):
            state = np.uint64(0)
            for row in range(band * rows, (band + 1) * rows):
                state = (state + np.uint64(signatures[text, row])) * np.uint64(0x9E3779B97F4A7C15)
            keys[text, band] = mix(state) & _LOW
    return keys


@kernel
def shared_keys(packed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From sorted `key << 32 | member`: the members of every bucket of two or more, and the buckets' bounds."""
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
    return members[: bounds[count]], bounds[: count + 1]


@kernel
def expand(
    members: np.ndarray,
    bounds: np.ndarray,
    band: int,
    keys: np.ndarray,
    salt: np.ndarray,
    low_bytes: np.ndarray,
    oversized_buckets: np.ndarray,
    agreement: int,
    limit: int,
    budget: int,
) -> tuple[np.ndarray, np.ndarray, int]:
    """One band's pairs as `x << 32 | y`, its pivots, and how many pairs came from buckets within the limit.

    `oversized_buckets` are every band's: rows of `band << 32 | key`, by which they are sorted, and the first member.
    """
    out, pivots = np.empty(2 * len(members) + 16, np.int64), np.empty(len(members) + 1, np.int64)
    count = expanded = pivoted = 0
    waiting, complete = members.copy(), np.ones(band, np.bool_)
    for bucket in range(len(bounds) - 1):
        left = waiting[bounds[bucket] : bounds[bucket + 1]]
        size = len(left)
        oversized = size > limit
        room = count + (size if oversized else size * size // 2)
        if room > len(out):
            out = np.concatenate((out, np.empty(room, np.int64)))
        for _ in range(PIVOTS if oversized else size - 1):
            x, staying = left[0], 0
            if len(oversized_buckets) and size > 1:
                _note_complete(complete, keys, salt, oversized_buckets, x)
            for i in range(1, size):
                y = left[i]
                if _agreement(low_bytes, x, y) >= agreement:
                    if not _met_before(keys, complete, x, y):
                        out[count] = np.int64(x) << 32 | y
                        count += 1
                        expanded += not oversized
                    if oversized:
                        continue
                left[staying] = y
                staying += 1
            pivots[pivoted] = x
            pivoted += staying < size - 1
            size = staying
        if expanded > budget:
            break
    return out[:count].copy(), pivots[:pivoted].copy(), expanded


@inlined
def _agreement(low_bytes: np.ndarray, x: int, y: int) -> np.int16:
    same = np.int16(0)
    for k in range(low_bytes.shape[1]):
        same = np.int16(same + (low_bytes[np.uint32(x), k] == low_bytes[np.uint32(y), k]))
    return same


@kernel
def _note_complete(complete: np.ndarray, keys: np.ndarray, salt: np.ndarray, oversized: np.ndarray, x: int) -> None:
    """For each earlier band, whether `x` was compared there with all of its bucket."""
    for band in range(len(complete)):
        wanted = band << 32 | np.int64(keys[x, band] ^ salt[x])
        low, high = 0, len(oversized)
        while low < high:  # Numba's `searchsorted` imports SciPy as it loads.
            middle = (low + high) // 2
            low, high = (middle + 1, high) if oversized[middle, 0] < wanted else (low, middle)
        complete[band] = low == len(oversized) or oversized[low, 0] != wanted or oversized[low, 1] == x


@inlined
def _met_before(keys: np.ndarray, complete: np.ndarray, x: int, y: int) -> bool:
    met = False
    for band in range(len(complete)):
        met |= complete[band] & (keys[np.uint32(x), band] == keys[np.uint32(y), band])
    return met
