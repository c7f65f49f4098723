"""Local coverage: how much of an entry stands in one window of a document.

A token is covered when it is in a run of three that the two share, or its whole part is there. A run of two
covers it by half, which keeps the credit for text between two edits, and so does one token of a very short part.
"""

from typing import NamedTuple

import numpy as np

from reviewer.compiling import inlined, kernel
from reviewer.leaks.item_index import SHINGLE, SHORT, Entries

WINDOW, SLACK = 1.5, 16
"""A window is this many times the entry's length, and this many tokens for option letters and markup."""
LEAST_EVIDENCE = 12
"""For an item without choices, coverage is a share of at least this many words, so that a few are no hit."""
QUESTION_ALONE = 16
"""The same for a question without its choices."""
LONG_SPAN = 60
"""One unbroken run scores its words divided by this, however long the item is."""
STRAY = 4
"""A run of two tokens that is further than this from the rest is most likely the host's own text."""

_WHOLE = 0.995
_NOT_WHOLE = 0.99
_MOST_LINKS = 200_000  # Only very repetitive text gets here, and from here only its longest runs are added.


class Cover(NamedTuple):
    score: float
    start: int
    end: int
    """Tokens of the document."""
    question_end: int
    verbatim: bool


class _Links(NamedTuple):
    """Pairs of equal tokens in shared runs, in the document's order."""

    at: np.ndarray
    token: np.ndarray
    """Counted from the entry's first."""
    full: np.ndarray
    run_words: np.ndarray


@inlined
def window_tokens(entries: Entries, entry: int) -> int:
    return int((entries.bounds[entry + 1] - entries.bounds[entry]) * WINDOW) + SLACK


@kernel
def best_cover(entries: Entries, entry: int, document: np.ndarray, start: int, end: int) -> Cover:
    """The best window within tokens `start:end` of a document, given as token hashes."""
    first, last = entries.bounds[entry], entries.bounds[entry + 1]
    weights, asked = entries.weights[first:last], entries.part_end[first] - first
    links = _links(entries, first, _runs(entries, first, last, document, start, end), start, end)
    low, high, in_question, in_choices = _best_window(links, weights, asked, window_tokens(entries, entry))
    if high == low:
        return Cover(0.0, start, start, start, False)
    question, total = _total(weights[:asked]), _total(weights)
    question_run, longest_run, question_end = 0.0, 0.0, links.at[low]
    for link in range(low, high):
        longest_run = max(longest_run, links.run_words[link])
        if links.token[link] < asked and links.full[link]:
            question_run, question_end = max(question_run, links.run_words[link]), links.at[link] + 1
    exact = question_run >= _WHOLE * question - 0.01
    whole = exact and in_question + in_choices >= _WHOLE * total
    score = 1.0 if whole else 0.0
    if not whole and entries.path[entry] != SHORT:
        score = min(max(_score(in_question, in_choices, question, total), longest_run / LONG_SPAN), _NOT_WHOLE)
    start, end = _span(links, low, high)
    return Cover(score, start, end, question_end, whole or (exact and question >= QUESTION_ALONE / 2))


@inlined
def _score(in_question: float, in_choices: float, question: float, total: float) -> float:
    """Many items have the same few choices, so short choices can't carry a question that isn't there."""
    has_choices = total > question + 1
    together = (in_question + in_choices) / (total if has_choices else max(total, LEAST_EVIDENCE))
    ceiling = max((in_question + 1) / (question + 1) + 0.2, in_choices / (2 * QUESTION_ALONE))
    return max(min(together, ceiling), in_question / max(question, QUESTION_ALONE))


@kernel
def _runs(entries: Entries, first: int, last: int, document: np.ndarray, start: int, end: int) -> np.ndarray:
    """int64[runs, 3]: where each shared run starts in the document and among the entries' tokens, and its size."""
    hashes, part_start, part_end = entries.hashes, entries.part_start, entries.part_end
    slots = 8
    while slots <= 4 * (last - first):
        slots *= 2
    head, chain = np.full(slots, -1), np.empty(last - first, np.int64)  # The entry's tokens, by their low bits.
    for i in range(last - 1, first - 1, -1):
        slot = hashes[i] & np.uint64(slots - 1)
        chain[i - first], head[slot] = head[slot], i
    runs = [0][:0]
    count = longest = 0
    for j in range(start, end):
        following = head[document[j] & np.uint64(slots - 1)]
        while following >= 0:
            i, following = following, chain[following - first]
            if hashes[i] != document[j] or (i > part_start[i] and j > start and hashes[i - 1] == document[j - 1]):
                continue
            size = 1
            while i + size < part_end[i] and j + size < end and hashes[i + size] == document[j + size]:
                size += 1
            if (size > 1 or part_end[i] - part_start[i] <= SHINGLE) and (count < _MOST_LINKS or size > longest):
                runs.extend((j, i, size))
                count, longest = count + size, max(longest, size)
    return np.array(runs, np.int64).reshape(-1, 3)


@kernel
def _links(entries: Entries, first: int, runs: np.ndarray, start: int, end: int) -> _Links:
    """Sorted by counting, since they all lie within the document's tokens `start:end`."""
    weights, place = entries.weights, np.zeros(end - start + 1, np.int64)
    for run in range(len(runs)):
        for k in range(runs[run, 2]):
            place[runs[run, 0] - start + k + 1] += 1
    for j in range(end - start):
        place[j + 1] += place[j]
    at, token = np.empty(place[-1], np.int64), np.empty(place[-1], np.int64)
    full, run_words = np.empty(place[-1], np.bool_), np.empty(place[-1], np.float64)
    for run in range(len(runs)):
        j, i, size = runs[run, 0], runs[run, 1], runs[run, 2]
        is_full = size >= min(SHINGLE, entries.part_end[i] - entries.part_start[i])
        words = _total(weights[i : i + size])
        for k in range(size):
            link = place[j - start + k]
            at[link], token[link], full[link], run_words[link] = j + k, i - first + k, is_full, words
            place[j - start + k] += 1
    return _Links(at, token, full, run_words)


@kernel
def _best_window(links: _Links, weights: np.ndarray, asked: int, width: int) -> tuple[int, int, float, float]:
    """The fewest links that cover the most weight, and that weight within the question and the choices."""
    at, tokens, full, _ = links
    counts, covered = np.zeros((len(weights), 2), np.int64), np.zeros(2)  # Links that cover by half, and fully.
    best, low = (0, 0, 0.0, 0.0), 0
    for high in range(len(at)):
        token, level = tokens[high], int(full[high])
        covered[int(token >= asked)] += _gain(level, counts[token, 0], counts[token, 1]) * weights[token]
        counts[token, level] += 1
        while True:
            token, level = tokens[low], int(full[low])
            loss = _gain(level, counts[token, 0] - (level == 0), counts[token, 1] - level)
            if loss and at[high] - at[low] < width:
                break
            covered[int(token >= asked)] -= loss * weights[token]
            counts[token, level] -= 1
            low += 1
        if covered[0] + covered[1] > best[2] + best[3] + 1e-6:
            best = low, high + 1, covered[0], covered[1]
    return best


@inlined
def _gain(level: int, halves: int, wholes: int) -> float:
    """How much more of a token one more link covers."""
    return 0.0 if wholes else 0.5 * (level + (halves == 0))


@inlined
def _span(links: _Links, low: int, high: int) -> tuple[int, int]:
    """From the first link that covers fully to the last, and on over those that don't stray."""
    first, last = low, high - 1
    while first < high and not links.full[first]:
        first += 1
    while last >= low and not links.full[last]:
        last -= 1
    if first == high:
        first, last = low, high - 1
    while first > low and links.at[first] - links.at[first - 1] <= STRAY:
        first -= 1
    while last + 1 < high and links.at[last + 1] - links.at[last] <= STRAY:
        last += 1
    return links.at[first], links.at[last] + 1


@inlined
def _total(values: np.ndarray) -> float:
    """Loading a kernel that calls `sum` imports SciPy, which takes as long as searching 10 MB."""
    total = 0.0
    for value in values:
        total += value
    return total
