"""Scored pairs of texts, as columns."""

from collections.abc import Sequence
from enum import IntFlag
from functools import partial
from typing import NamedTuple

import numpy as np

from reviewer.arrays import sorted_set
from reviewer.lexical.overlap import overlap
from reviewer.progress import Progress, silent, tracked
from reviewer.scanning.tiles import tiles
from reviewer.settings import ScanSettings
from reviewer.text.guard import guard
from reviewer.text.sources import MatchTexts
from reviewer.threads import Engine, in_threads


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


def measure(
    texts: MatchTexts,
    keys: np.ndarray,
    channels: np.ndarray | Channel,
    settings: ScanSettings,
    engine: Engine = in_threads,
    progress: Progress = silent,
) -> Pairs:
    """Exact Jaccard and containment, and the guard's findings, in the order of `keys`. The cosine is left blank."""
    a, b = pair_ends(keys)
    found = np.zeros(len(a), np.uint8)
    pairs = Pairs(a, b, np.empty(len(a)), np.empty(len(a)), np.full(len(a), np.nan), found, found | np.uint8(channels))
    steps = tiles(a, b, texts.lengths)
    scores = engine(partial(_score_tile, settings), (_tile(texts, a[step], b[step]) for step in steps))
    for step, columns in zip(steps, tracked(scores, len(steps), "Verifying pairs", progress), strict=True):
        pairs.jaccard[step], pairs.containment[step], pairs.guard[step] = columns
    return pairs


def _tile(texts: MatchTexts, a: np.ndarray, b: np.ndarray) -> tuple[MatchTexts, np.ndarray, np.ndarray]:
    """Only the texts that the pairs name, and the pairs renumbered to match."""
    numbers, local = np.unique(np.concatenate([a, b]), return_inverse=True)
    return texts.only(numbers), local[: len(a)], local[len(a) :]


def _score_tile(settings: ScanSettings, tile: tuple[MatchTexts, np.ndarray, np.ndarray]) -> tuple[np.ndarray, ...]:
    texts, a, b = tile[0].read(), tile[1].copy(), tile[2].copy()  # Copies, as Ray's arrays are read-only.
    jaccard, containment = overlap(texts, a, b, settings)
    return jaccard, containment, guard(texts, a, b, jaccard)
