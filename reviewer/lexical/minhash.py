"""MinHash signatures, in datasketch's `affine32` scheme with its default seed."""

from functools import cache

import numpy as np

from reviewer.compiling import inlined, kernel
from reviewer.ragged import Ragged

_U = np.uint32


def signatures(shingles: Ragged, permutations: int) -> np.ndarray:
    """uint32[texts, permutations], from the high halves of the shingles."""
    return _minima(shingles.values, shingles.offsets, *_coefficients(permutations))


@cache
def _coefficients(permutations: int) -> tuple[np.ndarray, np.ndarray]:
    generator = np.random.RandomState(1)  # NumPy keeps this generator's stream fixed across releases.
    odd = generator.randint(0, 1 << 31, permutations, dtype=np.uint32) * _U(2) + _U(1)
    return odd, generator.randint(0, 1 << 32, permutations, dtype=np.uint32)


@kernel
def _minima(values: np.ndarray, offsets: np.ndarray, slopes: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    out = np.full((len(offsets) - 1, len(slopes)), 0xFFFFFFFF, np.uint32)
    mixed = np.empty(len(values), np.uint32)
    for i in range(len(values)):
        mixed[i] = _murmur_finish(_U(values[i] >> np.uint64(32)))
    for text in range(len(out)):
        row, last = out[text], offsets[text + 1] - 1
        # Four shingles a pass quarter the loads and stores. Repeating the last one changes no minimum.
        for i in range(offsets[text], last + 1, 4):
            w, x, y, z = mixed[i], mixed[min(i + 1, last)], mixed[min(i + 2, last)], mixed[min(i + 3, last)]
            for k in range(len(slopes)):
                a, b = slopes[k], shifts[k]
                low = min(min(_U(a * w + b), _U(a * x + b)), min(_U(a * y + b), _U(a * z + b)))
                row[k] = min(row[k], low)
    return out


@inlined
def _murmur_finish(value: np.uint32) -> np.uint32:
    value = _U((value ^ value >> _U(16)) * _U(0x85EBCA6B))
    value = _U((value ^ value >> _U(13)) * _U(0xC2B2AE35))
    return _U(value ^ value >> _U(16))
