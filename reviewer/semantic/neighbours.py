"""Nearest neighbours with faiss: exact when that is quick, through an inverted file when it is not."""

import sys
from typing import Any, NamedTuple

import numpy as np

from reviewer.arrays import sorted_set
from reviewer.progress import Progress, silent, tracked
from reviewer.semantic.vectors import cosines
from reviewer.threads import thread_count

FLAT_LIMIT = 30_000
CLOSE = 0.85
WIDER = 10
"""A text whose last neighbour is still this close is searched again, for this many times more of them."""

_PROBES = 24
_TRAINING_A_LIST = 24
_STEP = 8192


class Neighbours(NamedTuple):
    a: np.ndarray
    b: np.ndarray
    """Each pair once, with `a < b`."""
    crowded: np.ndarray
    """The texts that may have more neighbours above the floor (and `crowded_from`) than were taken."""


def neighbours(
    vectors: np.ndarray,
    count: int,
    floor: float,
    progress: Progress = silent,
    *,
    crowded_from: float = 0.0,
    apart: bool = sys.platform == "darwin",
) -> Neighbours:
    """Each vector's `count` nearest, where their cosine reaches `floor`.

    `apart` searches in another process: on macOS, faiss and torch bring OpenMP runtimes that crash together.
    """
    if len(vectors) < 2:
        return Neighbours(*np.empty((3, 0), np.int64))
    if apart:
        from joblib.externals.loky import ProcessPoolExecutor

        progress("Finding neighbours", 0, 0)
        with ProcessPoolExecutor(1) as pool:
            return pool.submit(neighbours, vectors, count, floor, crowded_from=crowded_from, apart=False).result()
    progress("Indexing vectors", 0, 0)
    index, found, crowded = _index(vectors), [], []
    steps = range(0, len(vectors), _STEP)
    for start in tracked(steps, len(steps), "Finding neighbours", progress):
        rows = np.arange(start, min(start + _STEP, len(vectors)))
        pairs, last = _search(index, vectors, rows, count, floor)
        close = last >= max(CLOSE, floor)
        found.append(pairs)
        if close.any():  # With no queries, faiss can divide by zero and end the process.
            more, last[close] = _search(index, vectors, rows[close], count * WIDER, max(CLOSE, floor))
            found.append(more)
        crowded.append(rows[last >= max(floor, crowded_from)])
    packed = sorted_set(np.concatenate(found))
    return Neighbours(packed >> 32, packed & 0xFFFFFFFF, np.concatenate(crowded))


def search_seconds(count: int) -> float:
    """A rough time for `neighbours`, fitted from 15,000 to a million vectors of 384 dimensions on an AMD EPYC core."""
    a_vector = 8e-9 * count if count <= FLAT_LIMIT else 4.2e-5 + 1.9e-9 * _PROBES * count / _lists(count)
    return count * a_vector / thread_count()


def _lists(count: int) -> int:
    return int(1.2 * count**0.5)


def _index(vectors: np.ndarray) -> Any:
    import faiss

    faiss.omp_set_num_threads(thread_count())
    size, width = vectors.shape
    index: Any
    if size <= FLAT_LIMIT:
        index = faiss.IndexFlatIP(width)
    else:
        lists, codes = _lists(size), f"PQ{width // 4}x4fs" if width % 4 == 0 else "SQ8"
        index = faiss.index_factory(width, f"IVF{lists},{codes}", faiss.METRIC_INNER_PRODUCT)
        index.nprobe = _PROBES
        index.cp.niter, index.cp.min_points_per_centroid = 6, 1  # Empirical: more training barely helps.
        index.train(vectors[: _TRAINING_A_LIST * lists])  # Texts come in digest order: the first are a random sample.
    index.add(vectors)
    return index


def _search(
    index: Any, vectors: np.ndarray, rows: np.ndarray, count: int, floor: float
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs packed as `low << 32 | high`, and for each row the cosine of the last neighbour if there are more."""
    asked = min(count + 1 if len(vectors) <= FLAT_LIMIT else 2 * count, len(vectors))  # Codes rank roughly.
    _, others = index.search(vectors[rows], asked)
    own = np.broadcast_to(rows[:, None], others.shape)
    scores = cosines(vectors, own.ravel(), others.ravel()).reshape(others.shape)
    scores[(others == own) | (others < 0)] = -np.inf
    best = np.argsort(-scores, axis=1, kind="stable")[:, :count]
    others, scores = np.take_along_axis(others, best, 1), np.take_along_axis(scores, best, 1)
    a, b = own[:, :count][scores >= floor], others[scores >= floor]
    last = scores[:, -1] if count + 1 < len(vectors) else np.full(len(rows), -np.inf)
    return np.minimum(a, b) << 32 | np.maximum(a, b), last
