"""Finding the tokens that a small edit can turn a text's meaning on: numbers and negations."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reviewer.arrays import utf8_buffers
from reviewer.compiling import inlined, kernel
from reviewer.text.characters import DIGIT, HAN
from reviewer.text.digests import mix
from reviewer.text.tokens import Tokens, hashes_of

PLAIN, NUMBER, NEGATION = range(3)

_ENGLISH = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_TENS = "thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {
    **{word: value for value, word in enumerate(_ENGLISH.split())},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 1)},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 3)},
    **{
        word: value
        for digits in ("〇一二三四五六七八九十", "零壹贰叁肆伍陆柒捌玖拾")
        for value, word in enumerate(digits)
    },
    **dict.fromkeys("两兩", 2),
    **dict.fromkeys(["hundred", "百", "佰"], 100),
    **dict.fromkeys(["thousand", "千", "仟"], 1000),
    **dict.fromkeys("万萬", 10**4),
    **dict.fromkeys("亿億", 10**8),
    **{"million": 10**6, "billion": 10**9, "trillion": 10**12},
}
_NEGATIONS = (
    "no not never none nor neither nobody nothing nowhere without cannot non "
    "aint arent cant couldnt didnt doesnt dont hadnt hasnt havent isnt shouldnt wasnt werent wont wouldnt "
    "unable unavailable unlawful unlikely unnecessary unsafe untrue illegal impossible incorrect invalid "
    "不 没 沒 无 無 非 未 别 別 勿 否 莫 毋 弗 甭"
)
_NOT_NEGATIONS = (
    "非常 非洲 南非 未来 未來 是否 能否 可否 否则 否則 特别 区别 分别 类别 级别 性别 识别 个别 差别 告别 别人 别的"
)

_IS_NEGATION, _IS_T, _NOTHING = -1, -2, -3
_SLOTS = 32768
_LONGEST_NUMBER = 16  # In words.


class _Lexicon(NamedTuple):
    words: np.ndarray
    """uint64[_SLOTS]: each listed token's hash, at the slot that its remainder names."""
    values: np.ndarray
    """For each slot, the token's number or one of the negative codes."""
    harmless: np.ndarray
    """uint64[n, 2]: pairs of tokens in which a negating character negates nothing."""


@cache
def _lexicon() -> _Lexicon:
    listed = _NUMBERS | dict.fromkeys(_NEGATIONS.split(), _IS_NEGATION) | {"t": _IS_T}
    hashes = hashes_of(list(listed))
    words, values = np.zeros(_SLOTS, np.uint64), np.zeros(_SLOTS, np.int64)
    words[hashes % _SLOTS], values[hashes % _SLOTS] = hashes, list(listed.values())
    assert np.count_nonzero(words) == len(listed), "Two listed words share a slot: change _SLOTS."
    return _Lexicon(words, values, hashes_of([_NOT_NEGATIONS]).reshape(-1, 2))


def roles(texts: pa.Array, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """For each token its role (uint8), and a hash of the number's value (uint64) at a number's last token.

    `1,200`, `1200`, `twelve hundred` and `一千二百` have one value.
    """
    return _roles(*utf8_buffers(texts), tokens, _lexicon())


@kernel
def _roles(data: np.ndarray, offsets: np.ndarray, tokens: Tokens, lexicon: _Lexicon) -> tuple[np.ndarray, np.ndarray]:
    hashes, kinds, words = tokens.hashes, tokens.kinds, lexicon.words
    role, value = np.zeros(len(hashes), np.uint8), np.zeros(len(hashes), np.uint64)
    for row in range(len(offsets) - 1):
        text = data[offsets[row] : offsets[row + 1]]
        first, end = tokens.offsets[row], tokens.offsets[row + 1]
        at = first
        while at < end:
            stop, number = at + 1, np.uint64(0)
            if kinds[at] == DIGIT:
                stop, number = _read_digits(text, tokens, at, end)
            elif words[hashes[at] % np.uint64(_SLOTS)] == hashes[at]:
                if _meaning(lexicon, hashes[at]) >= 0:
                    stop, number = _read_words(text, tokens, lexicon, at, end)
                elif _negates(text, tokens, lexicon, at, first, end):
                    role[at] = NEGATION
            if number:
                role[at:stop] = NUMBER
                value[stop - 1] = number
            at = stop
    return role, value


@kernel
def _meaning(lexicon: _Lexicon, token: np.uint64) -> int:
    at = token % np.uint64(_SLOTS)
    return lexicon.values[at] if lexicon.words[at] == token else _NOTHING


@kernel
def _negates(text: np.ndarray, tokens: Tokens, lexicon: _Lexicon, at: int, first: int, end: int) -> bool:
    hashes, meaning = tokens.hashes, _meaning(lexicon, tokens.hashes[at])
    if meaning == _IS_T and at > first:  # The t of n't, after a straight or a curly apostrophe.
        return text[tokens.ends[at - 1] - 1] | 0x20 == ord("n") and text[tokens.starts[at] - 1] in (
            0x27,
            0x99,
        )
    for i in range(len(lexicon.harmless)):
        for left in range(max(at - 1, first), min(at + 1, end - 1)):
            if hashes[left] == lexicon.harmless[i, 0] and hashes[left + 1] == lexicon.harmless[i, 1]:
                return False
    return meaning == _IS_NEGATION


@kernel
def _read_digits(text: np.ndarray, tokens: Tokens, at: int, end: int) -> tuple[int, np.uint64]:
    """The token after a number such as `-1,200.5`, and the number's hash."""
    starts, ends = tokens.starts, tokens.ends
    signed = starts[at] > 0 and text[starts[at] - 1] == ord("-")
    after_word = starts[at] > 1 and (_is_digit(text[starts[at] - 2]) or 97 <= text[starts[at] - 2] | 0x20 <= 122)
    state = np.uint64(signed and not after_word)
    while True:
        for byte in text[starts[at] : ends[at]]:
            state = _spell(state, byte | 0x20)
        at += 1
        if at == end or starts[at] != ends[at - 1] + 1 or not _is_digit(text[starts[at]]):
            return at, state
        separator = text[ends[at - 1]]
        if separator == ord("."):
            state = _spell(state, separator)
        elif separator != ord(",") or ends[at] - starts[at] != 3:
            return at, state


@kernel
def _read_words(text: np.ndarray, tokens: Tokens, lexicon: _Lexicon, at: int, end: int) -> tuple[int, np.uint64]:
    """The token after a number such as `twenty-one`, `三百二十` or `二〇二四`, and the hash of its digits."""
    total = section = digits = 0
    han, first = tokens.kinds[at] == HAN, at
    while at < min(end, first + _LONGEST_NUMBER):
        value = _meaning(lexicon, tokens.hashes[at])
        if value < 0 or (at > first and tokens.starts[at] - tokens.ends[at - 1] != (0 if han else 1)):
            break
        if value >= 1000 and not (han and value == 1000):
            total, section, digits = total + max(section + digits, 1) * value, 0, 0
        elif value >= 100 or (han and value == 10):
            section, digits = section + max(digits, 1) * value, 0
        else:
            digits = digits + value if not han and digits >= 20 else digits * 10 + value
        at += 1
    number, place, state = abs(total + section + digits), 1, np.uint64(0)
    while place <= number // 10:
        place *= 10
    while place:
        state = _spell(state, ord("0") + number // place % 10)
        place //= 10
    return at, state


@inlined
def _spell(state: np.uint64, byte: int) -> np.uint64:
    return mix(state + np.uint64(byte))


@inlined
def _is_digit(byte: int) -> bool:
    return 48 <= byte <= 57
