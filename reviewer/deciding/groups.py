"""Groups and families: what is connected, which is not the same as what is removed."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

ALONE = -1


def components(size: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For each of `size` nodes, the lowest node that it is connected to."""
    graph = sparse.coo_array((np.ones(len(a), bool), (a, b)), shape=(size, size))
    count, component = connected_components(graph, directed=False)
    lowest = np.full(count, size, np.int32)
    np.minimum.at(lowest, component, np.arange(size, dtype=np.int32))
    return lowest[component]


def groups(text_of: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """int32[documents]: the lowest text number in each one's group under the links `a, b`, or `ALONE`."""
    group = np.append(components(int(text_of.max(initial=-1)) + 1, a, b), np.int32(ALONE))[text_of]
    return np.where(np.bincount(group + 1)[group + 1] > 1, group, np.int32(ALONE))
