"""Connected components, named so that they do not depend on the order of the links."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components


def components(size: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For each of `size` nodes, the lowest node that it is connected to."""
    graph = sparse.coo_array((np.ones(len(a), bool), (a, b)), shape=(size, size))
    count, component = connected_components(graph, directed=False)
    lowest = np.full(count, size, np.int32)
    np.minimum.at(lowest, component, np.arange(size, dtype=np.int32))
    return lowest[component]
