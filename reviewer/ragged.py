"""One flat array that holds a run of values for each text."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from reviewer.arrays import offsets_of


class Ragged(NamedTuple):
    """Text `i` owns `values[offsets[i]:offsets[i + 1]]`."""

    values: np.ndarray
    offsets: np.ndarray


def concatenate(parts: Iterable[Ragged]) -> Ragged:
    values, offsets = zip(*parts, strict=True)
    return Ragged(np.concatenate(values), offsets_of(np.concatenate([np.diff(each) for each in offsets])))
