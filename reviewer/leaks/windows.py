"""Aligning windows to items. A window is a run of units, and its vector is the sum of theirs.

Every window from half to twice a view's length is tried, so it does not matter where the lines break.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from reviewer.compiling import inlined, kernel
from reviewer.leaks.matches import ITEM_BITS
from reviewer.leaks.units import Units

LONGEST_VIEW = 200
"""Words. A longer view is compared with windows as if it had this many."""

FIT = 0.25
"""A window shorter than its view is scaled by the ratio of their lengths to this power: a part is not the whole."""

_SHORTER, _LONGER = 0.5, 2.0
_CELLS = 4_000_000  # Units times views in one matrix product.


class Targets(NamedTuple):
    """The views, in order of length."""

    vectors: np.ndarray
    """Of unit length."""
    words: np.ndarray
    item: np.ndarray
    known: np.ndarray
    """The `pair_keys` that need no window, so that an item's copies don't crowd out its paraphrases."""


class Windows(NamedTuple):
    view: np.ndarray
    first: np.ndarray
    last: np.ndarray
    """Units, both included."""
    cosine: np.ndarray


def best_windows(units: Units, vectors: np.ndarray, targets: Targets, floor: float, count: int) -> Windows:
    """For each view, the best window of each document, for at least the best `count` documents above `floor`."""
    views = targets.vectors
    lengths, step = np.minimum(targets.words, LONGEST_VIEW), min(max(_CELLS // len(views), 512), 1 << 16)
    ahead = np.cumsum(units.words, dtype=np.float64)
    leaders = np.full((len(views), count), floor, np.float32)
    parts = [np.empty((0, 4))]
    for start in range(0, len(vectors), step):
        starts = min(step, len(vectors) - start)
        rows = slice(start, np.searchsorted(ahead, ahead[start + starts - 1] + _LONGER * lengths[-1]) + 1)
        dots = vectors[rows] @ views.T
        found = _align(units.document[rows], units.words[rows], vectors[rows], dots, starts, lengths, leaders, targets)
        parts.append(found + np.array([0, start, start, 0]))
    view, first, last, cosine = np.concatenate(parts).T
    return Windows(view.astype(np.int64), first.astype(np.int64), last.astype(np.int64), cosine)


@kernel
def _align(
    document: np.ndarray,
    words: np.ndarray,
    vectors: np.ndarray,
    dots: np.ndarray,
    starts: int,
    lengths: np.ndarray,
    leaders: np.ndarray,
    targets: Targets,
) -> np.ndarray:
    """float64[found, 4], as in `Windows`. `leaders` holds each view's best cosines so far, lowest first."""
    out, fits = [0.0][:0], (lengths**-FIT).astype(np.float32)
    best, where = leaders[:, 0] - np.float32(1e-4), np.full(len(lengths), -1, np.int32)
    total, summed = np.empty(vectors.shape[1], np.float32), np.empty(len(lengths), np.float32)
    for first in range(starts):
        total[:], summed[:], size = 0, 0, 0.0
        for last in range(first, len(words)):
            size += words[last]
            low, high = np.searchsorted(lengths, size / _LONGER), np.searchsorted(lengths, size / _SHORTER, "right")
            if document[last] != document[first] or low == len(lengths):
                break
            _add(total, vectors[last])
            _add(summed[low:], dots[last, low:])
            window = first << 12 | last - first
            step = slice(low, high)
            _keep_better(best[step], where[step], summed[step], fits[step], size**FIT, 1 / _norm(total), window)
        if first + 1 == starts or document[first + 1] != document[first]:
            for view in np.flatnonzero(where >= 0):
                if document[first] << ITEM_BITS | targets.item[view] not in targets.known:
                    opening = where[view] >> 12
                    out.extend([float(view), opening, opening + (where[view] & 4095), np.float64(best[view])])
                    leaders[view, 0] = max(leaders[view, 0], best[view])
                    leaders[view].sort()
                best[view], where[view] = leaders[view, 0] - np.float32(1e-4), -1
    return np.array(out).reshape(-1, 4)


@njit(fastmath=True)  # The sum may be reordered, so that it is vectorised.
def _norm(vector: np.ndarray) -> float:
    square = np.float32(1e-12)
    for i in range(len(vector)):
        square += vector[i] * vector[i]
    return np.sqrt(square)


@inlined
def _add(sums: np.ndarray, values: np.ndarray) -> None:
    for i in range(len(sums)):
        sums[i] += values[i]


@inlined
def _keep_better(
    best: np.ndarray, where: np.ndarray, sums: np.ndarray, fits: np.ndarray, fit: float, scale: float, window: int
) -> None:
    for i in range(len(best)):
        cosine = sums[i] * np.float32(scale) * min(fits[i] * np.float32(fit), np.float32(1))
        where[i] = np.int32(window) if cosine > best[i] else where[i]
        best[i] = max(best[i], cosine)
