"""Measures of graphs given as arrays of links: link `i` joins the nodes `a[i]` and `b[i]`."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from reviewer.compiling import kernel

EXACT_WORK = 100_000
"""A component's length is exact while its nodes times its links are within this, and a lower bound beyond."""

_SWEEPS = 3
_LAYOUT_STEPS = 200


def farthest(size: int, a: np.ndarray, b: np.ndarray, cost: np.ndarray, roots: np.ndarray) -> np.ndarray:
    """int32[3, roots]: in each root's component, the two nodes that are most hops apart, and those hops.

    Of several such pairs, the one with the greatest `cost` along the way is taken.
    """
    a, b = a.astype(np.int32), b.astype(np.int32)
    return _farthest(*_links_of_each(a, b, size), a + b, cost, roots.astype(np.int32))


def matrix(size: int, a: np.ndarray, b: np.ndarray, weight: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((weight, (a.astype(np.int32), b.astype(np.int32))), shape=(size, size))


def strongest_tree(size: int, a: np.ndarray, b: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """The links of a maximum spanning forest, the weakest first."""
    order = np.argsort(-strength, kind="stable")
    tree = csgraph.minimum_spanning_tree(matrix(size, a[order], b[order], np.arange(1.0, len(a) + 1)))
    return order[np.sort(tree.data).astype(np.int64)[::-1] - 1]


def bridges(size: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """bool[links]: whether a connected graph falls apart without the link.

    Each link outside a spanning tree marks its two ends with a random number. Marks cancel within a subtree
    unless a link leaves it, so the tree's link above a subtree with none left is a bridge.
    """
    order, parent = csgraph.breadth_first_order(matrix(size, a, b, np.ones(len(a))), 0, directed=False)
    in_tree = (parent[a] == b) | (parent[b] == a)
    numbers, marks = np.random.default_rng(0).integers(1, 1 << 63, len(a)) * ~in_tree, np.zeros(size, np.int64)
    for end in (a, b):
        np.bitwise_xor.at(marks, end, numbers)
    _gather_marks(marks, order, parent)
    return in_tree & (marks[np.where(parent[a] == b, a, b)] == 0)


def layout(size: int, a: np.ndarray, b: np.ndarray, length: np.ndarray) -> np.ndarray:
    """float[size, 2]: places for a small connected graph, by stress majorisation. Its long axis comes first."""
    wanted = csgraph.shortest_path(matrix(size, a, b, length), directed=False)
    centring = np.eye(size) - 1 / size
    values, vectors = np.linalg.eigh(-centring @ wanted**2 @ centring / 2)
    places = np.random.default_rng(0).normal(0, 0.05, (size, 2))
    places[:, :size] += (vectors * np.sqrt(values.clip(0)))[:, ::-1][:, :2]
    for _ in range(_LAYOUT_STEPS):
        pull = wanted / np.linalg.norm(places[:, None] - places, axis=2).clip(1e-9)
        places = (np.diag(pull.sum(axis=1)) - pull) @ places / size
    return places


@kernel
def _gather_marks(marks: np.ndarray, order: np.ndarray, parent: np.ndarray) -> None:
    for node in order[:0:-1]:
        marks[parent[node]] ^= marks[node]


@kernel
def _farthest(
    bounds: np.ndarray, links: np.ndarray, sums: np.ndarray, cost: np.ndarray, roots: np.ndarray
) -> np.ndarray:
    found = np.zeros((3, len(roots)), np.int32)
    queue, hops, spent = np.empty(len(bounds), np.int32), np.full(len(bounds), -1), np.zeros(len(bounds))
    for i, root in enumerate(roots):
        far, _, size = _sweep(bounds, links, sums, cost, root, queue, hops, spent)
        members = queue[:size].copy()
        exact = size * (bounds[members + 1] - bounds[members]).sum() <= 2 * EXACT_WORK
        best = -1.0
        for turn in range(size if exact else _SWEEPS):
            start = members[turn] if exact else far
            far, reach, _ = _sweep(bounds, links, sums, cost, start, queue, hops, spent)
            if reach > best:
                best, found[0, i], found[1, i], found[2, i] = reach, start, far, int(reach)
    return found


@kernel
def _sweep(
    bounds: np.ndarray,
    links: np.ndarray,
    sums: np.ndarray,
    cost: np.ndarray,
    start: int,
    queue: np.ndarray,
    hops: np.ndarray,
    spent: np.ndarray,
) -> tuple[int, float, int]:
    """Breadth first: the farthest node, its hops plus a fraction that grows with cost, and how many were reached."""
    queue[0], hops[start], spent[start] = start, 0, 0.0
    far, reach, at, size = start, 0.0, 0, 1
    while at < size:
        node = queue[at]
        at += 1
        own = hops[node] + spent[node] / (1 + spent[node])
        if own > reach:
            far, reach = node, own
        for link in links[bounds[node] : bounds[node + 1]]:
            other = sums[link] - node
            if hops[other] < 0:
                queue[size], hops[other], spent[other] = other, hops[node] + 1, spent[node] + cost[link]
                size += 1
    for node in queue[:size]:
        hops[node] = -1
    return far, reach, size


@kernel
def _links_of_each(a: np.ndarray, b: np.ndarray, texts: int) -> tuple[np.ndarray, np.ndarray]:
    """`(bounds, links)`: text `t` is an end of the links `links[bounds[t] : bounds[t + 1]]`."""
    bounds = np.zeros(texts + 2, np.int64)
    for link in range(len(a)):
        bounds[a[link] + 2] += 1
        bounds[b[link] + 2] += 1
    for text in range(texts):
        bounds[text + 2] += bounds[text + 1]
    links = np.empty(2 * len(a), np.int32)
    for link in range(len(a)):
        for text in (a[link], b[link]):
            links[bounds[text + 1]] = link
            bounds[text + 1] += 1
    return bounds, links
