"""Where a lexical match begins and ends.

The window that scores best is the shortest one, so it lacks whatever adds nothing: a last choice that repeats
earlier words, a word beyond an edit, the answer. A span has all of them, since it is what gets cut.
"""

from typing import NamedTuple

import numpy as np

from reviewer.compiling import inlined, kernel
from reviewer.leaks.coverage import STRAY, Cover
from reviewer.leaks.item_index import SHINGLE, Answers, Entries
from reviewer.leaks.units import closing

_MARKUP = 12  # The most tokens of option letters and tags between two parts.
_ANSWER_REACH, _CUE_REACH = 20, 5


class Span(NamedTuple):
    start: int
    own_end: int
    end: int
    """Tokens of the document. What follows `own_end` is the answer and the explanation."""
    answered: bool


class _Sought(NamedTuple):
    hashes: np.ndarray
    part_start: np.ndarray
    part_end: np.ndarray
    first: int
    """One entry's share of `Entries`. The bounds of its parts count from `first`."""
    letters: np.ndarray
    """Its option letters."""


@kernel
def whole_span(entries: Entries, answers: Answers, entry: int, document: np.ndarray, cover: Cover) -> Span:
    items = len(answers.choices)
    item = entry % items
    own = _sought(entries, entry, answers.letters[: answers.choices[item] * (entry == item)])
    start = _edge(own, document, cover.start, cover.end - 1, -1, 0)  # What is certain comes first, on both sides.
    end = _edge(own, document, cover.end - 1, start, 1, _MARKUP) + 1
    start = _edge(own, document, start, end - 1, -1, _MARKUP)
    if entry != item:
        return Span(start, end, max(end, _answer_end(answers, item, document, end, end, _CUE_REACH)), False)
    answer = _answer_end(answers, item, document, cover.question_end if len(own.letters) else end, end, _ANSWER_REACH)
    return Span(start, end, _solution_end(entries, answers, item, document, max(end, answer)), answer > 0)


@kernel
def _solution_end(entries: Entries, answers: Answers, item: int, document: np.ndarray, start: int) -> int:
    """An explanation that is brief, or echoes its question, is not found by itself, and the answer may follow it."""
    explanation = _sought(entries, len(answers.choices) + item, answers.letters[:0])
    end = _edge(explanation, document, start - 1, start - 1, 1, _MARKUP) + 1
    return max(end, _answer_end(answers, item, document, end, end, _CUE_REACH)) if end > start else start


@inlined
def _sought(entries: Entries, entry: int, letters: np.ndarray) -> _Sought:
    first, last = entries.bounds[entry], entries.bounds[entry + 1]
    parts = entries.part_start[first:last], entries.part_end[first:last]
    return _Sought(entries.hashes[first:last], parts[0], parts[1], first, letters)


@kernel
def _edge(own: _Sought, document: np.ndarray, edge: int, other: int, step: int, reach: int) -> int:
    """A span's outermost token, moved from `edge` over all that belongs to the entry. `other` is the span's far end."""
    hashes, at = own.hashes, edge + step
    while 0 <= at < len(document) and abs(at - edge) <= max(reach, 1):
        if _count(hashes, document[at]) and _belongs(own, document, at, edge, other, reach > 0):
            edge = at
        at += step
    return edge


@kernel
def _belongs(own: _Sought, document: np.ndarray, at: int, edge: int, other: int, loosely: bool) -> bool:
    """The rest of a run that the span has begun belongs to it.

    So does, `loosely`, a token that fits there and that the span still lacks: one copy must not grow into the next.
    """
    token, fits = document[at], False
    for i in range(len(own.hashes)):
        if own.hashes[i] != token:
            continue
        if abs(at - edge) == 1 and _run(own, i, document, at, edge - at) == SHINGLE:
            return True
        fits = fits or (loosely and _fits(own, i, document, at, edge, edge == other))
    span = document[min(edge, other) : max(edge, other) + 1]
    return fits and _count(span, token) < _count(own.hashes, token) + _count(own.letters, token)


@kernel
def _fits(own: _Sought, i: int, document: np.ndarray, at: int, edge: int, opening: bool) -> bool:
    """Whether the document's token `at` is the entry's token `i`, and not the same word in the text around it.

    The further it is from the span, the longer the run that it must open. Alone, it must go on from the span's edge,
    across an edit.
    """
    step, gap = (1, at - edge) if at > edge else (-1, edge - at)
    first, last = own.part_start[i] - own.first, own.part_end[i] - own.first
    if _run(own, i, document, at, step) >= min(SHINGLE if opening or gap > STRAY else 2, last - first):
        return True
    for before in range(max(i - SHINGLE, first), min(i + SHINGLE + 1, last)):
        if not opening and (i - before) * step >= gap and own.hashes[before] == document[edge]:
            return True
    return False


@kernel
def _run(own: _Sought, i: int, document: np.ndarray, at: int, step: int) -> int:
    """How many tokens agree from here on, in one direction and within one part, up to a shingle."""
    size, first, last = 0, own.part_start[i] - own.first, own.part_end[i] - own.first
    while size < SHINGLE and first <= i < last and 0 <= at < len(document) and own.hashes[i] == document[at]:
        size, i, at = size + 1, i + step, at + step
    return size


@kernel
def _count(tokens: np.ndarray, token: np.uint64) -> int:
    count = 0
    for i in range(len(tokens)):
        count += tokens[i] == token
    return count


@kernel
def _answer_end(answers: Answers, item: int, document: np.ndarray, asked: int, end: int, reach: int) -> int:
    """Where the answer ends, or 0, given where the question and the choices do.

    A choice is on the page anyway, so it needs a cue such as `Answer:`. Any letter will do after a cue, since the
    choices may have been shuffled, and the choice's text may follow it.
    """
    answer, choices = answers.hashes[answers.bounds[item] : answers.bounds[item + 1]], answers.choices[item]
    cue, found = -_CUE_REACH - 1, 0
    for at in range(asked, min(end + reach, len(document))):
        cued = at - cue <= _CUE_REACH or 0 < found == at
        if (cued or not choices) and _opens_with(document[at:], answer):
            found = at + len(answer)
            if found > end:
                break
        elif cued and at >= end and (found <= end or found == at) and _count(answers.letters[:choices], document[at]):
            found = at + 1
        if found <= end and _count(answers.cues, document[at]):
            cue = at
    return found


@inlined
def _opens_with(tokens: np.ndarray, opening: np.ndarray) -> bool:
    size = 0
    while size < min(len(tokens), len(opening)) and tokens[size] == opening[size]:
        size += 1
    return 0 < size == len(opening)


@kernel
def in_bytes(
    data: np.ndarray,
    offsets: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    bounds: np.ndarray,
    texts: np.ndarray,
    tokens: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Token spans as bytes of the original texts, and whether punctuation or a line's end sets each apart."""
    span, apart = np.empty((2, len(texts)), np.int64), np.empty(len(texts), np.bool_)
    for i, text in enumerate(texts):
        own, final = data[offsets[text] : offsets[text + 1]], bounds[text + 1] - 1
        first, last = min(bounds[text] + tokens[i, 0], final), min(bounds[text] + tokens[i, 1] - 1, final)
        following = len(own) if last == final else starts[last + 1]
        span[0, i], span[1, i] = starts[first], closing(own, ends[last], following)
        opens = first == bounds[text] or _is_break(own, ends[first - 1], starts[first])
        apart[i] = opens and (last == final or _is_break(own, ends[last], following))
    return span, apart


@inlined
def _is_break(text: np.ndarray, start: int, end: int) -> bool:
    return end - start > 1 or (end > start and text[start] != ord(" "))
