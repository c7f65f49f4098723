"""Text digests: XXH64 of the UTF-8 bytes, with seed 0.

Decisions are stored under these, so the algorithm is a published one and must never change. It is written
as a kernel because the `xxhash` package takes one Python call a text; tests compare the two.
"""

import numpy as np
import pyarrow as pa

from reviewer.arrays import utf8_buffers
from reviewer.compiling import inlined, kernel
from reviewer.threads import over_texts

_U = np.uint64
_P1, _P2, _P3 = _U(0x9E3779B185EBCA87), _U(0xC2B2AE3D27D4EB4F), _U(0x165667B19E3779F9)
_P4, _P5 = _U(0x85EBCA77C2B2AE63), _U(0x27D4EB2F165667C5)


def digests(texts: pa.Array) -> np.ndarray:
    """uint64[len(texts)]."""
    return np.concatenate(list(over_texts(lambda shard: _digests(*utf8_buffers(shard)), texts)))


@kernel
def _digests(data: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    out = np.empty(len(offsets) - 1, np.uint64)
    for text in range(len(out)):
        at, end = offsets[text], offsets[text + 1]
        size, state = end - at, _P5
        if size >= 32:
            a, b, c, d = _P1 + _P2, _P2, _U(0), _U(0) - _P1
            while at + 32 <= end:
                a, b = _round(a, word_at(data, at, 8)), _round(b, word_at(data, at + 8, 8))
                c, d = _round(c, word_at(data, at + 16, 8)), _round(d, word_at(data, at + 24, 8))
                at += 32
            state = _rotate(a, 1) + _rotate(b, 7) + _rotate(c, 12) + _rotate(d, 18)
            for lane in (a, b, c, d):
                state = (state ^ _round(_U(0), lane)) * _P1 + _P4
        state += _U(size)
        while at + 8 <= end:
            state = _rotate(state ^ _round(_U(0), word_at(data, at, 8)), 27) * _P1 + _P4
            at += 8
        if at + 4 <= end:
            state = _rotate(state ^ word_at(data, at, 4) * _P1, 23) * _P2 + _P3
            at += 4
        for last in range(at, end):
            state = _rotate(state ^ _U(data[last]) * _P5, 11) * _P1
        out[text] = mix(state)
    return out


@inlined
def mix(state: np.uint64) -> np.uint64:
    """XXH64's last step: a bijection in which every output bit depends on every input bit."""
    state = (state ^ state >> _U(33)) * _P2
    state = (state ^ state >> _U(29)) * _P3
    return state ^ state >> _U(32)


@kernel
def word_at(data: np.ndarray, at: int, size: int) -> np.uint64:
    """A little-endian number, which LLVM reads with one load."""
    word = _U(0)
    for i in range(size):
        word |= _U(data[_U(at + i)]) << _U(8 * i)
    return word


@kernel
def _round(lane: np.uint64, word: np.uint64) -> np.uint64:
    return _rotate(lane + word * _P2, 31) * _P1


@kernel
def _rotate(word: np.uint64, bits: int) -> np.uint64:
    return word << _U(bits) | word >> _U(64 - bits)
