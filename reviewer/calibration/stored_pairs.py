"""The labelled pairs with their stored texts, whether or not any scan holds them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reviewer.arrays import strings
from reviewer.deciding.verdicts import NAMES
from reviewer.store.labels import Labelled, labelled_pairs
from reviewer.store.log import Log


class StoredPairs(NamedTuple):
    pairs: list[Labelled]
    a: pa.Array
    b: pa.Array
    labels: np.ndarray


def stored_pairs(log: Log) -> StoredPairs:
    """Skipped pairs and unsettled conflicts are left out."""
    pairs = [pair for pair in labelled_pairs(log) if pair.standing and not pair.conflict]
    texts = log.texts(key for pair in pairs for key in pair.key)
    pairs = [pair for pair in pairs if pair.key[0] in texts and pair.key[1] in texts]
    a, b = (strings(texts[pair.key[side]] for pair in pairs) for side in (0, 1))
    return StoredPairs(pairs, a, b, np.array([NAMES.index(pair.label) for pair in pairs], np.int8))
