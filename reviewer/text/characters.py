"""Tables that class and fold every code point, and UTF-8 decoding for the kernels that read them."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from reviewer.compiling import inlined

# Kinds of character, and of token. A word takes the highest kind among its characters.
SPACE, SYMBOL, OPERATOR, QUOTE, BRACKET, INVISIBLE, MARK, LATIN, LETTER, DIGIT, UNSPACED, HAN = range(12)

TABLE_SIZE = 0x40000  # The last entry stands for everything above it: tags, selectors and private use.
ZERO_WIDTH = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
FULL_WIDTH = [0x3000, *range(0xFF01, 0xFF5F), *range(0xFFE0, 0xFFE3), *range(0xFFE4, 0xFFE7)]

_HAN = [(0x3005, 0x3008), (0x3400, 0x4DC0), (0x4E00, 0xA000), (0xF900, 0xFB00), (0x20000, TABLE_SIZE - 1)]
_UNSPACED = [
    (0x0E00, 0x1000),  # Thai, Lao, Tibetan
    (0x1000, 0x10A0),  # Myanmar
    (0x1780, 0x1800),  # Khmer
    (0x3040, 0x3130),  # kana, bopomofo
    (0x31A0, 0x3200),
    (0xA000, 0xA490),  # Yi
    (0xFF66, 0xFFA0),  # half-width kana
]
_LATIN = [(0, 0x250), (0x1E00, 0x1F00), (0xFF21, 0xFF5B)]
_HANGUL = (0xAC00, 0xD7A4)
_VARIED = [(0, 0x3400), (0xA000, 0xAC00), (0xD7A4, 0xD800), (0xF900, 0x1FC00), (0x2F800, 0x2FA20)]
_BY_CATEGORY = {"L": LETTER, "N": DIGIT, "M": MARK, "Z": SPACE}
_BY_CHARACTER = {
    SPACE: "\t\n\v\f\r\x85",
    OPERATOR: "+-*/=<>%^&|~#$\\±×÷−≠≤≥",
    QUOTE: "\"'`‘’‚“”„«»‹›「」『』〝〞",
    BRACKET: "()[]{}【】《》〈〉〔〕〖〗",
    INVISIBLE: ZERO_WIDTH,
}


class Characters(NamedTuple):
    kind: np.ndarray
    """uint8: one of the kinds above."""
    narrow: np.ndarray
    """int32: the half-width form of a full-width character, else the character itself."""
    folded: np.ndarray
    """int64: the narrow form case-folded, which can take three characters, at 21 bits each."""
    unstable: np.ndarray
    """bool: NFC may change a text that holds this character."""


@cache
def characters() -> Characters:
    points = np.concatenate([np.arange(*block, dtype="<u4") for block in _VARIED])
    varied = points.tobytes().decode("utf-32-le")
    kind = _kinds(points, varied)
    narrow = np.arange(TABLE_SIZE, dtype=np.int32)
    narrow[FULL_WIDTH] = [ord(unicodedata.normalize("NFKC", chr(point))) for point in FULL_WIDTH]
    folded = np.arange(TABLE_SIZE, dtype=np.int64)
    for character in filter(_is_cased, varied):
        folded[ord(character)] = sum(ord(part) << 21 * i for i, part in enumerate(character.casefold()))
    unstable = kind == MARK
    unstable[0x1100:0x1200] = True  # Korean letters that compose into syllables.
    decomposable = filter(unicodedata.decomposition, varied)
    unstable[[ord(each) for each in decomposable if not unicodedata.is_normalized("NFC", each)]] = True
    return Characters(kind[narrow], narrow, folded[narrow], unstable)


def _is_cased(character: str) -> bool:
    return character.casefold() != character


def _kinds(points: np.ndarray, varied: str) -> np.ndarray:
    kind = np.full(TABLE_SIZE, SYMBOL, np.uint8)
    classes = np.frombuffer("".join(map(unicodedata.category, varied)).encode(), np.uint8)[::2]
    for initial, value in _BY_CATEGORY.items():
        kind[points[classes == ord(initial)]] = value
    kind[slice(*_HANGUL)] = LETTER
    for blocks, value in ((_LATIN, LATIN), (_UNSPACED, UNSPACED)):
        for block in blocks:
            part = kind[slice(*block)]
            part[part == LETTER] = value
    for block in _HAN:
        kind[slice(*block)] = HAN
    for value, listed in _BY_CHARACTER.items():
        kind[[ord(character) for character in listed]] = value
    return kind


@inlined
def decode(data: np.ndarray, at: int) -> tuple[int, int]:
    """The code point that starts at byte `at` of valid UTF-8, and its width in bytes."""
    lead = _byte(data, at)
    if lead < 0x80:
        return lead, 1
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | _byte(data, at + 1) & 0x3F, 2
    tail = (_byte(data, at + 1) & 0x3F) << 6 | _byte(data, at + 2) & 0x3F
    if lead < 0xF0:
        return (lead & 0x0F) << 12 | tail, 3
    return (lead & 0x07) << 18 | tail << 6 | _byte(data, at + 3) & 0x3F, 4


@inlined
def _byte(data: np.ndarray, at: int) -> int:
    return np.int64(data[np.uint64(at)])  # type: ignore[return-value]  # Unsigned: no wrap-around test.


@inlined
def entry(point: int) -> np.uint64:
    """A code point's row in the tables."""
    return np.uint64(min(point, TABLE_SIZE - 1))
