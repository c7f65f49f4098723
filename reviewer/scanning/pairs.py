"""Scored pairs of texts, as columns."""

from collections.abc import Sequence
from enum import IntFlag
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reviewer.arrays import sorted_set, to_arrow
from reviewer.lexical.overlap import overlap
from reviewer.settings import ScanSettings
from reviewer.text.guard import guard


class Channel(IntFlag):
    """How a candidate was found."""

    exact = 1
    minhash = 2
    semantic = 4
    passage = 8
    random = 16
    imported = 32


class Pairs(NamedTuple):
    a: np.ndarray
    b: np.ndarray
    """int32: text numbers, with `a < b`."""
    jaccard: np.ndarray
    containment: np.ndarray
    cosine: np.ndarray
    """float64, and NaN where the transformer did not read both texts."""
    guard: np.ndarray
    """uint8: the guard's findings, as bits. The policy says which of them count."""
    channels: np.ndarray
    """uint8: `Channel` bits."""

    @property
    def size(self) -> int:
        return len(self.a)

    @property
    def keys(self) -> np.ndarray:
        return pair_keys(self.a, self.b)

    def take(self, rows: np.ndarray | slice) -> "Pairs":
        return Pairs(*(column[rows] for column in self))


def pair_keys(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """int64: one number for each unordered pair. A scan's pairs are sorted by it."""
    return np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b)


def pair_ends(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32)


def join(parts: Sequence[Pairs]) -> Pairs:
    filled = [part for part in parts if part.size] or parts[:1]
    return filled[0] if len(filled) == 1 else Pairs(*map(np.concatenate, zip(*filled, strict=True)))


def nominated(found: dict[Channel, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The sorted union of several channels' pair keys, and each key's channels."""
    keys = sorted_set(np.concatenate(list(found.values())))
    channels = np.zeros(len(keys), np.uint8)
    for channel, own in found.items():
        channels[np.searchsorted(keys, np.sort(own))] |= np.uint8(channel)
    return keys, channels


def measure(texts: pa.Array, keys: np.ndarray, channels: np.ndarray | Channel, settings: ScanSettings) -> Pairs:
    """Exact Jaccard and containment for pairs of match texts. The guard and cosine are left blank."""
    a, b = pair_ends(keys)
    jaccard, containment = overlap(*involved(texts, a, b), settings)
    blank = np.zeros(len(a), np.uint8)
    return Pairs(a, b, jaccard, containment, np.full(len(a), np.nan), blank, blank | np.uint8(channels))


def guarded(texts: pa.Array, pairs: Pairs) -> Pairs:
    return pairs._replace(guard=guard(*involved(texts, pairs.a, pairs.b), pairs.jaccard))


def involved(texts: pa.Array, a: np.ndarray, b: np.ndarray) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """Only the texts that the pairs name, and the pairs renumbered to match."""
    used = np.zeros(len(texts), bool)
    used[a] = used[b] = True
    number = np.cumsum(used) - 1
    return texts if used.all() else texts.take(to_arrow(np.flatnonzero(used))), number[a], number[b]
