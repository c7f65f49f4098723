"""Shingles: 64-bit hashes of each run of a few tokens."""

import numpy as np

from reviewer.compiling import kernel
from reviewer.ragged import Ragged
from reviewer.text.tokens import Tokens

_BASE = np.uint64(0x9E3779B97F4A7C15)


def shingles(tokens: Tokens, size: int) -> Ragged:
    """Each text's shingles in order, repeats included: shingle `i` starts at token `i`.

    A text shorter than `size` is its own single shingle, and one with no tokens has none.
    """
    return Ragged(*_roll(tokens.hashes, tokens.offsets, size))


@kernel
def _roll(hashes: np.ndarray, offsets: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    out, bounds = np.empty(len(hashes), np.uint64), np.zeros(len(offsets), np.int64)
    leaving = np.uint64(1)
    for _ in range(size):
        leaving *= _BASE
    for text in range(len(offsets) - 1):
        tokens, rolled = hashes[offsets[text] : offsets[text + 1]], out[bounds[text] :]
        count = max(len(tokens) - size + 1, min(len(tokens), 1))
        bounds[text + 1] = bounds[text] + count
        state = np.uint64(0)
        for token in tokens[:size]:
            state = state * _BASE + token
        if count:
            rolled[0] = state
        entering, following = tokens[size:], rolled[1:]
        for i in range(count - 1):
            state = state * _BASE + (entering[i] - leaving * tokens[i])
            following[i] = state
    return out[: bounds[-1]], bounds
