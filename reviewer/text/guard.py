"""The guard: small differences that make two close texts different texts.

It runs on every candidate during the scan, so it compares short summaries and never aligns two texts.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reviewer.arrays import offsets_of, to_arrow, utf8_buffers
from reviewer.compiling import kernel
from reviewer.language import later
from reviewer.ragged import Ragged, concatenate
from reviewer.text.characters import BRACKET, LATIN, MARK, OPERATOR, QUOTE
from reviewer.text.digests import mix
from reviewer.text.meaning import NEGATION, NUMBER, roles
from reviewer.text.tokens import MID_LINE, Tokens, indentation, tokenise
from reviewer.threads import in_threads, over_texts, shards

NUMBER_REPLACED, NEGATION_CHANGED, SHORT_TEXT_EDITED = 1, 2, 4
FINDINGS = {
    NUMBER_REPLACED: later("a number is replaced"),
    NEGATION_CHANGED: later("a negation appears or disappears"),
    SHORT_TEXT_EDITED: later("something is replaced in a short text"),
}
SHORT_TOKENS = 100

_SAME_WORDING = 0.5  # From this Jaccard up, a number or a negation is expected to keep a neighbour.


class _Summaries(NamedTuple):
    numbers: Ragged
    """Their values, in text order."""
    before_numbers: Ragged
    after_numbers: Ragged
    """Each value hashed with the token beside it, in text order."""
    placed_numbers: Ragged
    """`after_numbers`, sorted."""
    before_negations: Ragged
    after_negations: Ragged
    """The tokens beside each negation; sorted."""
    sizes: Ragged
    """The number of tokens."""


class _Wording(NamedTuple):
    """Every word and symbol as written."""

    hashes: Ragged
    kinds: Ragged
    indents: Ragged


def guard(texts: pa.Array, a: np.ndarray, b: np.ndarray, jaccard: np.ndarray) -> np.ndarray:
    """uint8[pairs]: the `FINDINGS` that hold between match texts `a[i]` and `b[i]`, as bits."""
    summaries = _Summaries(*map(concatenate, zip(*over_texts(_summarise, texts), strict=True)))
    sizes, worded = summaries.sizes.values, np.zeros(len(texts), bool)
    short = np.minimum(sizes[a], sizes[b]) < SHORT_TOKENS
    worded[a[short]] = worded[b[short]] = True
    worded &= sizes < 2 * SHORT_TOKENS  # A longer text is never a short one with additions.
    parts = over_texts(_wording, texts.take(to_arrow(np.flatnonzero(worded))))
    bounds = offsets_of(worded)
    wording = _Wording(*(Ragged(values, at[bounds]) for values, at in map(concatenate, zip(*parts, strict=True))))
    work = np.cumsum(np.diff(summaries.numbers.offsets)[a] + SHORT_TOKENS)

    def compare(shard: slice) -> np.ndarray:
        return _compare(summaries, wording, a[shard], b[shard], jaccard[shard])

    return np.concatenate(list(in_threads(compare, shards(np.append(0, work), 1 << 22))))


def guard_keys(texts: pa.Array) -> np.ndarray:
    """uint32[texts]: equal for texts with the same numbers and as many negations."""

    def keys(shard: pa.Array) -> np.ndarray:
        tokens = tokenise(shard)
        role, value = roles(shard, tokens)
        totals = np.append(np.uint64(0), np.cumsum(value + (role == NEGATION)))
        return np.diff(totals[tokens.offsets]).astype(np.uint32)

    return np.concatenate(list(over_texts(keys, texts)))


def _summarise(texts: pa.Array) -> _Summaries:
    tokens = tokenise(texts)
    sizes = np.diff(tokens.offsets)
    role, value = roles(texts, tokens)
    numbers, negations = np.flatnonzero(value), np.flatnonzero(role == NEGATION)
    number_bounds, negation_bounds = (np.searchsorted(at, tokens.offsets) for at in (numbers, negations))
    digits = np.flatnonzero(role == NUMBER)
    firsts = digits[np.append(True, value[digits[:-1]] != 0)[: len(digits)]]
    after_numbers = Ragged(_with_neighbours(value[numbers], numbers, number_bounds, tokens, 1), number_bounds)
    blank = np.zeros(len(negations), np.uint64)
    return _Summaries(
        Ragged(value[numbers], number_bounds),
        Ragged(_with_neighbours(value[numbers], firsts, number_bounds, tokens, -1), number_bounds),
        after_numbers,
        _sorted(*after_numbers),
        _sorted(_with_neighbours(blank, negations, negation_bounds, tokens, -1), negation_bounds),
        _sorted(_with_neighbours(blank, negations, negation_bounds, tokens, 1), negation_bounds),
        Ragged(sizes, np.arange(len(sizes) + 1)),
    )


def _wording(texts: pa.Array) -> _Wording:
    tokens, buffers = tokenise(texts, "literal"), utf8_buffers(texts)
    _ignore_styles(*buffers, tokens)
    columns = tokens.hashes, tokens.kinds, indentation(*buffers, tokens)
    return _Wording(*(Ragged(column, tokens.offsets) for column in columns))


@kernel
def _with_neighbours(
    values: np.ndarray, places: np.ndarray, bounds: np.ndarray, tokens: Tokens, step: int
) -> np.ndarray:
    """Each value hashed with the token `step` away from its place."""
    out = values.copy()
    for text in range(len(bounds) - 1):
        for i in range(bounds[text], bounds[text + 1]):
            if tokens.offsets[text] <= places[i] + step < tokens.offsets[text + 1]:
                out[i] = mix(out[i]) + tokens.hashes[places[i] + step]
    return out


@kernel
def _sorted(values: np.ndarray, bounds: np.ndarray) -> Ragged:
    out = values.copy()
    for text in range(len(bounds) - 1):
        if bounds[text + 1] - bounds[text] > 1:
            out[bounds[text] : bounds[text + 1]].sort()
    return Ragged(out, bounds)


@kernel
def _ignore_styles(data: np.ndarray, offsets: np.ndarray, tokens: Tokens) -> None:
    """Give all quotes one hash and all brackets another, and tell `!x` and `!=` from `Hello!`."""
    hashes, kinds, starts, ends, bounds = tokens
    for text in range(len(offsets) - 1):
        for token in range(bounds[text], bounds[text + 1]):
            if kinds[token] in (QUOTE, BRACKET):
                hashes[token] = kinds[token]
            elif data[offsets[text] + starts[token]] == ord("!") and token + 1 < bounds[text + 1]:
                touches = starts[token + 1] == ends[token]
                if touches and kinds[token + 1] in (LATIN, OPERATOR, BRACKET):
                    kinds[token] = OPERATOR


@kernel
def _compare(summaries: _Summaries, wording: _Wording, a: np.ndarray, b: np.ndarray, jaccard: np.ndarray) -> np.ndarray:
    found = np.zeros(len(a), np.uint8)
    sizes = summaries.sizes.values
    for i in range(len(a)):
        x, y = a[i], b[i]
        # Numbers that are only added leave the others in order, and moved sentences keep their next token.
        if not _numbers_within(summaries, x, y, jaccard[i]) and min(_unmatched(summaries.placed_numbers, x, y)):
            found[i] |= NUMBER_REPLACED
        lost, gained = _unmatched(summaries.before_negations, x, y)
        moved = lost and jaccard[i] >= _SAME_WORDING and _unmatched(summaries.after_negations, x, y)[0]
        if lost != gained or moved:
            found[i] |= NEGATION_CHANGED
        if min(sizes[x], sizes[y]) < SHORT_TOKENS and not _only_additions(wording, x, y):
            found[i] |= SHORT_TEXT_EDITED
    return found


@kernel
def _shorter_first(offsets: np.ndarray, x: int, y: int) -> tuple[int, int, int, int]:
    if offsets[x + 1] - offsets[x] > offsets[y + 1] - offsets[y]:
        x, y = y, x
    return offsets[x], offsets[x + 1], offsets[y], offsets[y + 1]


@kernel
def _numbers_within(summaries: _Summaries, x: int, y: int, jaccard: float) -> bool:
    """Whether one text's numbers are a subsequence of the other's. The 5 of an added date is not the 5 of `5 days`."""
    values, before, after = summaries.numbers.values, summaries.before_numbers.values, summaries.after_numbers.values
    at, end, start, stop = _shorter_first(summaries.numbers.offsets, x, y)
    for other in range(start, stop):
        if at < end and values[at] == values[other]:
            at += jaccard < _SAME_WORDING or before[at] == before[other] or after[at] == after[other]
    return at == end


@kernel
def _unmatched(runs: Ragged, x: int, y: int) -> tuple[int, int]:
    """How many values of each of two sorted runs have no partner in the other."""
    values, offsets = runs
    i, j, shared = offsets[x], offsets[y], 0
    while i < offsets[x + 1] and j < offsets[y + 1]:
        left, right = values[i], values[j]
        shared += left == right
        i += left <= right
        j += right <= left
    return offsets[x + 1] - offsets[x] - shared, offsets[y + 1] - offsets[y] - shared


@kernel
def _only_additions(wording: _Wording, x: int, y: int) -> bool:
    """Whether one text is the other plus words or punctuation. An operator alone is more: `C`, `C++`."""
    hashes, kinds, indents = wording.hashes.values, wording.kinds.values, wording.indents.values
    at, end, start, stop = _shorter_first(wording.hashes.offsets, x, y)
    if at == end:
        return False
    added_word = added_operator = False
    for other in range(start, stop):
        same = at < end and hashes[at] == hashes[other]
        if same and (indents[at] == indents[other] or min(indents[at], indents[other]) == MID_LINE):
            if added_operator and not added_word:
                return False
            added_word = added_operator = False
            at += 1
        else:
            added_word |= kinds[other] > MARK
            added_operator |= kinds[other] == OPERATOR
    return at == end and (added_word or not added_operator)
