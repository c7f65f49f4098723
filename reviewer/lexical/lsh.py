"""Locality-sensitive hashing: from signatures to the pairs worth verifying. Each band is a partition of its own."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reviewer.arrays import sorted_set
from reviewer.lexical.banding import Banding
from reviewer.lexical.buckets import band_keys, expand, shared_keys
from reviewer.scratch import Stored
from reviewer.threads import Engine

BUCKET_LIMITS = (1000, 100, 10)
"""Buckets up to a limit are expanded to all their pairs. The first limit within the pair budget is used."""

_PAIRS_A_TEXT, _PAIRS_ANYWAY = 20, 3_000_000


class Sketches(NamedTuple):
    """What LSH needs of the signatures, on disk."""

    keys: Stored
    """uint32[rows, bands]."""
    keys_by_band: Stored
    """The same as [bands, rows], so that a partition reads only its own."""
    low_bytes: Stored
    """uint8[rows, permutations]: enough to count agreement, since they agree by chance once in 256."""

    @classmethod
    def create(cls, folder: Path, rows: int, banding: Banding) -> "Sketches":
        shapes = ("u4", rows, banding.bands), ("u4", banding.bands, rows), ("u1", rows, banding.permutations)
        return cls(*(Stored.create(folder, *shape) for shape in shapes))

    def write(self, first_row: int, keys: np.ndarray, low_bytes: np.ndarray) -> None:
        self.keys.write(first_row * keys.shape[1], keys)
        self.low_bytes.write(first_row * low_bytes.shape[1], low_bytes)
        with self.keys_by_band.path.open("r+b", buffering=0) as file:
            for band, column in enumerate(np.ascontiguousarray(keys.T)):
                file.seek((band * self.keys.shape[0] + first_row) * column.itemsize)
                file.write(column.data)


class Collisions(NamedTuple):
    """All in rows of the sketches."""

    a: np.ndarray
    b: np.ndarray
    pivots: np.ndarray
    """Those that others were compared with instead of with each other."""
    truncated: np.ndarray
    """The members of oversized buckets."""
    truncated_buckets: int


class _Band(NamedTuple):
    number: int
    members: Stored
    bounds: Stored
    large: np.ndarray
    large_sizes: np.ndarray
    """The buckets that some limit makes oversized, as `expand` takes them, and their sizes."""


def sketch(signatures: np.ndarray, banding: Banding) -> tuple[np.ndarray, np.ndarray]:
    """Band keys and low bytes."""
    return band_keys(signatures, banding.bands, banding.rows), signatures.astype(np.uint8)


def collide(sketches: Sketches, order: np.ndarray, salt: np.ndarray, banding: Banding, engine: Engine) -> Collisions:
    """Pairs among the rows in `order` that share a band and a `salt`, and whose signatures mostly agree.

    An oversized bucket's members are compared with its first in `order`, the pivot; those that don't match
    it are compared with the first of them, and so on.
    """
    folder = sketches.keys.path.parent
    stored = Stored.of(folder, order.astype(np.int32)), Stored.of(folder, salt)
    bands = list(engine(partial(_partition, sketches.keys_by_band, *stored), range(banding.bands)))
    for limit in BUCKET_LIMITS:
        budget = max(_PAIRS_A_TEXT * len(order), _PAIRS_ANYWAY) if limit > BUCKET_LIMITS[-1] else 1 << 62
        oversized = [band.large[band.large_sizes > limit] for band in bands]
        work = partial(_pairs, sketches, stored[1], np.concatenate(oversized), banding.agreement, limit, budget)
        found, spent = np.zeros((2, len(salt)), bool), 0
        pairs = [np.empty(0, np.int64)]
        for packed, pivots, truncated, expanded in engine(work, bands):
            found[0, pivots] = found[1, truncated] = True
            pairs.append(packed)
            if (spent := spent + expanded) > budget:
                break
        else:
            packed = sorted_set(np.concatenate(pairs))
            pivots, truncated = np.flatnonzero(found[0]), order[found[1, order]]
            return Collisions(packed >> 32, packed & 0xFFFFFFFF, pivots, truncated, sum(map(len, oversized)))
    raise AssertionError("The last limit has no budget.")


def _partition(keys_by_band: Stored, order: Stored, salt: Stored, band: int) -> _Band:
    """One band's buckets of two or more."""
    rows, size = order.open(), keys_by_band.shape[1]
    keys = keys_by_band.open(band * size, size) ^ salt.open()
    packed = keys[rows].astype(np.uint64) << np.uint64(32) | np.arange(len(rows), dtype=np.uint64)
    packed.sort()
    turns, bounds = shared_keys(packed)
    members, sizes, folder = rows[turns], np.diff(bounds), order.path.parent
    large = np.flatnonzero(sizes > BUCKET_LIMITS[-1])
    firsts = members[bounds[large]]
    named = np.stack([keys[firsts].astype(np.int64) | band << 32, firsts], axis=1)
    return _Band(band, Stored.of(folder, members), Stored.of(folder, bounds), named, sizes[large])


def _pairs(
    sketches: Sketches, salt: Stored, oversized: np.ndarray, agreement: int, limit: int, budget: int, band: _Band
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """One band's packed pairs, its pivots, its truncated rows, and how many pairs count towards the budget."""
    members, bounds = band.members.open(), band.bounds.open()
    signatures = sketches.keys.open(), salt.open(), sketches.low_bytes.open()
    packed, pivots, expanded = expand(
        members, bounds, band.number, *signatures, oversized.copy(), agreement, limit, budget
    )
    return packed, pivots, members[np.repeat(np.diff(bounds) > limit, np.diff(bounds))], expanded
