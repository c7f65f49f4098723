"""The one tokeniser. It reads Arrow's buffers and makes hashes, never a Python string a token."""

from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
from numba.cpython.unsafe.numbers import trailing_zeros

from reviewer.arrays import strings, utf8_buffers
from reviewer.compiling import inlined, kernel
from reviewer.text.characters import (
    DIGIT,
    HAN,
    INVISIBLE,
    LATIN,
    MARK,
    SPACE,
    UNSPACED,
    Characters,
    characters,
    decode,
    entry,
)
from reviewer.text.digests import mix, word_at

LANGUAGES = ("other", "en", "zh", "mixed")
"""Told by script alone, so `en` is any text in Latin letters."""

MID_LINE = -1

_STEP = np.uint64(0x9FB21C651E98DF25)
_ONE_CHARACTER = (1 << 21) - 1
_EACH_BYTE = np.uint64(0x0101010101010101)
_HIGH_BITS = np.uint64(0x8080808080808080)


class Tokens(NamedTuple):
    """Text `i` owns the tokens `offsets[i]:offsets[i + 1]`."""

    hashes: np.ndarray
    """uint64."""
    kinds: np.ndarray
    """uint8, as in `characters`."""
    starts: np.ndarray
    ends: np.ndarray
    """int32: the token's bytes within its own text."""
    offsets: np.ndarray


def tokenise(texts: pa.Array, unit: Literal["token", "character", "literal"] = "token") -> Tokens:
    """Split texts into units. Combining marks stay with the character before them.

    - `token`: a character in scripts written without spaces, else a word or number; case-folded.
    - `character`: every letter and digit; case-folded.
    - `literal`: as `token`, but unfolded, and every symbol is a token too.

    A text has as many tokens as its match text, so a position in one is a position in the other.
    """
    data, offsets = utf8_buffers(texts)
    return Tokens(*_tokenise(data, offsets, characters(), unit == "character", unit == "literal"))


def hashes_of(words: list[str]) -> np.ndarray:
    """The hash of each word, which must be a single token."""
    return tokenise(strings(words)).hashes


@kernel
def _tokenise(
    data: np.ndarray, offsets: np.ndarray, table: Characters, by_character: bool, literal: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    kind_of, folded = table.kind, table.folded
    room = offsets[-1] - offsets[0] + 1
    hashes, kinds = np.empty(room, np.uint64), np.empty(room, np.uint8)
    starts, ends = np.empty(room, np.int32), np.empty(room, np.int32)
    bounds = np.zeros(len(offsets), np.int64)
    count = 0
    for text in range(len(offsets) - 1):
        base, end = offsets[text], offsets[text + 1]
        at = base
        last, state = SPACE, np.uint64(0)  # The kind and hash of the token that is still open.
        while at < end:
            if last == SPACE and at + 8 <= end and data[np.uint64(at)] < 0x80 and not (literal or by_character):
                # Most English words end within eight bytes, so this takes a word a step, with no branch to guess.
                size, last, state, closed = _ascii_word(word_at(data, at, 8))
                token = np.uint64(count)
                hashes[token], kinds[token], starts[token], ends[token] = state, last, at - base, at + size - base
                count += size > 0
                at += size
                if closed:
                    at, last = at + 1, SPACE
                continue
            point, width = decode(data, at)
            at += width
            kind = int(kind_of[entry(point)])
            if kind == INVISIBLE or (kind == MARK and last < LATIN and not literal):
                continue
            if kind == SPACE or (kind < MARK and not literal):
                last = SPACE
                continue
            in_word = LATIN <= kind <= DIGIT and LATIN <= last <= DIGIT and not by_character
            if in_word or (kind == MARK and last != SPACE):
                last = max(last, kind) if in_word else last
            else:
                starts[np.uint64(count)] = at - width - base
                count += 1
                last, state = kind, np.uint64(0)
            state = _absorb(state, point if literal or kind == HAN else folded[entry(point)])
            token = np.uint64(count - 1)
            hashes[token], kinds[token], ends[token] = state, last, at - base
        bounds[text + 1] = count
    for i in range(count):
        hashes[i] = mix(hashes[i])
    return hashes[:count], kinds[:count], starts[:count], ends[:count], bounds


@inlined
def _ascii_word(eight: np.uint64) -> tuple[int, int, np.uint64, bool]:
    """The size, kind and state of the ASCII letters and digits that start eight bytes, and whether ASCII ends them."""
    lower = eight | _EACH_BYTE * np.uint64(0x20)
    digits = _between(eight, 0x30, 0x39)
    others = (_between(lower, 0x61, 0x7A) | digits) ^ _HIGH_BITS
    size = np.int64(trailing_zeros(others) >> np.uint64(3))  # type: ignore[call-arg]
    rest = np.uint64(64 - 8 * size & 63)
    return size, DIGIT if digits << rest else LATIN, lower << rest, (others & -others & ~eight) != 0


@inlined
def _between(eight: np.uint64, low: int, high: int) -> np.uint64:
    """The high bit of each byte that lies in an ASCII range."""
    seven = eight & ~_HIGH_BITS
    from_low, past_high = seven + _EACH_BYTE * np.uint64(0x80 - low), seven + _EACH_BYTE * np.uint64(0x7F - high)
    return from_low & ~past_high & ~eight & _HIGH_BITS


@inlined
def _absorb(state: np.uint64, packed: int) -> np.uint64:
    """ASCII is shifted in from the top, so that the state of a word of up to eight such characters is its bytes."""
    while True:
        point = np.uint64(packed & _ONE_CHARACTER)
        if point < 0x80:
            state = (state >> np.uint64(8)) + (state & np.uint64(0xFF)) * _STEP + (point << np.uint64(56))
        else:
            state = (state ^ point) * _STEP
            state ^= state >> np.uint64(32)
        packed >>= 21
        if not packed:
            return state


@kernel
def indentation(data: np.ndarray, offsets: np.ndarray, tokens: Tokens) -> np.ndarray:
    """int16[tokens]: a number for the spaces and tabs before each token that starts a line, else `MID_LINE`."""
    starts, bounds = tokens.starts, tokens.offsets
    indents = np.empty(len(starts), np.int16)
    for text in range(len(offsets) - 1):
        base = offsets[text]
        for token in range(bounds[text], bounds[text + 1]):
            at, indent = base + starts[token], 0
            while at > base and data[at - 1] in (0x20, 0x09):
                indent += 1 if data[at - 1] == 0x20 else 101
                at -= 1
            indents[token] = indent & 0x7FFF if at == base or data[at - 1] == 0x0A else MID_LINE
    return indents


@kernel
def languages(kinds: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """uint8[texts]: an index into `LANGUAGES`."""
    out = np.zeros(len(offsets) - 1, np.uint8)
    for text in range(len(out)):
        han = latin = digits = kana = 0
        for kind in kinds[offsets[text] : offsets[text + 1]]:
            han += kind == HAN
            latin += kind == LATIN
            digits += kind == DIGIT
            kana += kind == UNSPACED
        words = offsets[text + 1] - offsets[text] - digits
        if words and han + latin >= 0.6 * words and kana <= 0.1 * words:
            out[text] = 1 if han <= 0.1 * words else 2 if han >= 0.7 * words else 3
    return out
