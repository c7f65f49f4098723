"""Seeded draws that depend on what the items are, and not on where they stand."""

import numpy as np

from reviewer.compiling import kernel
from reviewer.errors import ReviewerError
from reviewer.scanning.scan import Scan
from reviewer.text.digests import mix


def row_keys(scan: Scan) -> np.ndarray:
    """uint64[documents]: the text's digest, plus the row's place among its exact copies."""
    first = scan.by_document(scan.ranks[scan.texts.representative])
    return scan.by_document(scan.texts.digest) + (scan.ranks - first).astype(np.uint64)


def shuffled(keys: np.ndarray, seed: int) -> np.ndarray:
    """The positions of `keys` in a random order. Two keys come in the same order whatever the other keys are."""
    if not isinstance(seed, int | np.integer):
        raise ReviewerError(f"The seed must be a whole number, not {seed!r}.")
    return np.argsort(_mixed(np.array(keys, np.uint64), np.uint64(int(seed) % 2**64)), kind="stable")


def fill(sizes: np.ndarray, room: int) -> np.ndarray:
    """bool[items]: each item in turn is taken if it still fits. None is cut."""
    return _fill(sizes.astype(np.int64), int(room))


@kernel
def _mixed(keys: np.ndarray, seed: np.uint64) -> np.ndarray:
    salt = mix(seed + np.uint64(0x9E3779B97F4A7C15))
    for i in range(len(keys)):
        keys[i] = mix(keys[i] ^ salt)
    return keys


@kernel
def _fill(sizes: np.ndarray, room: int) -> np.ndarray:
    taken = np.zeros(len(sizes), np.bool_)
    for i in range(len(sizes)):
        taken[i] = sizes[i] <= room
        room -= sizes[i] * taken[i]
    return taken
