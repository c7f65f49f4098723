"""Cutting many pairs into tiles that each name few texts, so that a text is read and tokenised only a few times."""

import numpy as np

from reviewer.arrays import offsets_of
from reviewer.compiling import kernel

TILE_BYTES = 1 << 22
TILE_PAIRS = 1 << 18


def tiles(a: np.ndarray, b: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
    """Positions among the pairs. Each tile names about `TILE_BYTES` of text, and there is at least one."""
    ends = np.concatenate([a, b])
    degree, near = np.bincount(ends, minlength=len(lengths)), np.arange(len(lengths), dtype=a.dtype)
    for _ in range(2):  # Enough to give a star or a clique one name, without the cost of finding components.
        np.minimum.at(near, ends, near[np.concatenate([b, a])])
    used = np.flatnonzero(degree)
    used = used[np.lexsort((-degree[used], near[used]))]
    block = np.zeros(len(lengths), np.int64)
    block[used] = offsets_of(lengths[used])[:-1] // (TILE_BYTES // 2)
    order = np.argsort(np.maximum(block[a], block[b]) << 32 | np.minimum(block[a], block[b]), kind="stable")
    return np.split(
        order, np.flatnonzero(_cuts(a[order], b[order], block, lengths.astype(np.int64), TILE_BYTES, TILE_PAIRS))
    )


@kernel
def _cuts(
    a: np.ndarray, b: np.ndarray, block: np.ndarray, lengths: np.ndarray, most_bytes: int, most_pairs: int
) -> np.ndarray:
    """bool[pairs]: where a tile starts. The pairs between two blocks are only parted if they are very many."""
    cuts, seen_in = np.zeros(len(a), np.bool_), np.full(len(lengths), -1)
    start = size = 0
    for i in range(len(a)):
        moved_on = i > 0 and (
            block[a[i]] + block[b[i]] != block[a[i - 1]] + block[b[i - 1]]
            or max(block[a[i]], block[b[i]]) != max(block[a[i - 1]], block[b[i - 1]])
        )
        if i - start >= most_pairs or (moved_on and 2 * size >= most_bytes):
            cuts[i], start, size = True, i, 0
        for text in (a[i], b[i]):
            size += lengths[text] * (seen_in[text] != start)
            seen_in[text] = start
    return cuts
