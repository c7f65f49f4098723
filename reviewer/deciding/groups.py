"""Groups: what is connected, which is not the same as what is removed."""

import numpy as np

from reviewer.components import components

ALONE = -1


def groups(text_of: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """int32[documents]: the lowest text number in each one's group under the links `a, b`, or `ALONE`."""
    group = np.append(components(int(text_of.max(initial=-1)) + 1, a, b), np.int32(ALONE))[text_of]
    return np.where(np.bincount(group + 1)[group + 1] > 1, group, np.int32(ALONE))
