"""The benchmark as flat arrays for the lexical kernels.

It has two entries for each of `n` items: entry `i` is the question and the choices, and entry `n + i` is the
explanation. An entry is made of parts, which may stand in any order in a document.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reviewer.arrays import offsets_of, positions, sorted_set, strings
from reviewer.leaks.items import WORDS, Item, sums
from reviewer.lexical.passage_index import PassageIndex, passage_index
from reviewer.lexical.shingles import shingles
from reviewer.text.digests import digests
from reviewer.text.match import match_text
from reviewer.text.tokens import Tokens, hashes_of, tokenise

SHINGLE = 3
FEWEST_WORDS = 3
"""An item with fewer words can't be told from chance, and is not scanned."""
SHORT_WORDS = 7
"""An item with fewer words of its own is short: it counts only where it stands whole."""
EXPLANATION_WORDS = 5

UNSCANNED, SHORT, ORDINARY = range(3)

_TRACE = 1e-4  # The weight of a shared token: too little to score, but it keeps the token in the span.
_ANCHORS = 4
_CUES = ["answer", "ans", "solution", "correct", "答", "选"]


class Entries(NamedTuple):
    hashes: np.ndarray
    weights: np.ndarray
    """float32[tokens]: words, times how rare the token's shingles are among the items."""
    part_start: np.ndarray
    part_end: np.ndarray
    """int64[tokens]: the bounds of the token's own part."""
    bounds: np.ndarray
    """int64[entries + 1], in tokens."""
    path: np.ndarray
    """uint8[entries]: `UNSCANNED`, `SHORT` or `ORDINARY`."""


class Postings(NamedTuple):
    passages: PassageIndex
    """Its owners are entries."""
    needed: np.ndarray
    """int64[entries]: how many different shingles must stand near each other for a closer look."""
    reach: np.ndarray
    """int64[entries]: how many tokens apart is still near."""


class Answers(NamedTuple):
    hashes: np.ndarray
    bounds: np.ndarray
    choices: np.ndarray
    """int64[items]: how many it has."""
    cues: np.ndarray
    letters: np.ndarray
    """The hashes of the words that announce an answer, and of the option letters."""


class ItemIndex(NamedTuple):
    entries: Entries
    postings: Postings
    answers: Answers
    words: np.ndarray
    own_words: np.ndarray
    """float64[entries]: all its words, and the total of the weights."""


def item_index(items: Sequence[Item]) -> ItemIndex:
    parts = [[item.question, *item.choices] for item in items] + [[item.explanation] for item in items]
    tokens = tokenise(match_text(strings(text for entry in parts for text in entry)))
    first_part = offsets_of(np.fromiter(map(len, parts), np.int64))
    sizes, bounds = np.diff(tokens.offsets), tokens.offsets[first_part]
    values, shingle_bounds = shingles(tokens, SHINGLE)
    part_of = np.repeat(np.arange(len(sizes)), np.diff(shingle_bounds))
    entry_of = np.repeat(np.arange(len(parts)), np.diff(first_part))[part_of]
    at = tokens.offsets[part_of] + np.arange(len(values)) - shingle_bounds[part_of]
    rarity = _rarity(values, entry_of, items)
    weights = _weights(tokens, rarity / _repeats(values, entry_of), at, tokens.offsets[part_of + 1])
    words, own_words = sums(WORDS[tokens.kinds], bounds), sums(weights, bounds)
    path = _paths(own_words, words)
    weights = np.where(np.repeat(path == SHORT, np.diff(bounds)), WORDS[tokens.kinds], weights)
    findable = sizes[part_of] >= SHINGLE
    asked = np.bincount(entry_of[(part_of == first_part[entry_of]) & (rarity > 0)], minlength=len(parts))
    postings = _postings(values[findable], entry_of[findable], rarity[findable], path, asked, bounds)
    path[postings.needed == 0] = UNSCANNED
    part_bounds = np.repeat(tokens.offsets[:-1], sizes), np.repeat(tokens.offsets[1:], sizes)
    entries = Entries(tokens.hashes, weights, *part_bounds, bounds, path)
    return ItemIndex(entries, postings, _answers(items), words, own_words)


def most_owners(items: int) -> int:
    """A shingle that more items share is an instruction or a stock phrase, and counts for nothing."""
    return max(2, min(7, items // 4), items // 500)


def _rarity(values: np.ndarray, entry_of: np.ndarray, items: Sequence[Item]) -> np.ndarray:
    """Each shingle's IDF, scaled to 1 for a shingle of one item. Copies of an item count as one item.

    What an explanation repeats from its question is no sign of the explanation, and counts for nothing there.
    """
    distinct, twin = np.unique(digests(strings(item.text for item in items)), return_inverse=True)
    _, key = np.unique(values, return_inverse=True)
    held, explains = key << 32 | twin[entry_of % len(items)], entry_of >= len(items)
    owners = np.bincount(sorted_set(held) >> 32)[key]
    echoes = explains & (positions(sorted_set(held[~explains]), held) >= 0)
    idf = np.log((len(distinct) + 1) / owners) / np.log(len(distinct) + 1)
    return np.where((owners <= most_owners(len(distinct))) & ~echoes, idf, 0)


def _repeats(values: np.ndarray, entry_of: np.ndarray) -> np.ndarray:
    """How often each shingle is in its entry. One copy in a document covers them all, so they share one weight."""
    _, which, counts = np.unique(values + entry_of.astype(np.uint64), return_inverse=True, return_counts=True)
    return counts[which]


def _weights(tokens: Tokens, rarity: np.ndarray, at: np.ndarray, part_end: np.ndarray) -> np.ndarray:
    """A token is as common as the most common shingle that it is in."""
    lowest = np.ones(len(tokens.hashes))
    for step in range(SHINGLE):
        np.minimum.at(lowest, np.minimum(at + step, part_end - 1), rarity)
    return np.maximum(lowest * WORDS[tokens.kinds], _TRACE).astype(np.float32)


def _paths(own_words: np.ndarray, words: np.ndarray) -> np.ndarray:
    items = len(words) // 2
    questions = np.select([own_words >= SHORT_WORDS, words >= FEWEST_WORDS], [ORDINARY, SHORT], UNSCANNED)
    explanations = np.where(own_words >= EXPLANATION_WORDS, ORDINARY, UNSCANNED)
    return np.append(questions[:items], explanations[items:]).astype(np.uint8)


def _postings(
    values: np.ndarray,
    entry_of: np.ndarray,
    rarity: np.ndarray,
    path: np.ndarray,
    asked: np.ndarray,
    bounds: np.ndarray,
) -> Postings:
    """An ordinary entry is found by a fifth of its own shingles, and a short one by all of its rarest.

    `asked` counts the own shingles of each entry's first part, since a question may come without its choices.
    """
    order = np.lexsort((values, -rarity, entry_of))
    values, entry_of, rarity = values[order], entry_of[order], rarity[order]
    new = np.append(True, (values[1:] != values[:-1]) | (entry_of[1:] != entry_of[:-1]))[: len(values)]
    values, entry_of, rarity = values[new], entry_of[new], rarity[new]
    rank = np.arange(len(values)) - np.searchsorted(entry_of, entry_of)
    used = np.where(path[entry_of] == SHORT, rank < _ANCHORS, (path[entry_of] == ORDINARY) & (rarity > 0))
    counts = np.bincount(entry_of[used], minlength=len(path))
    enough = np.clip(np.minimum(counts // 5, np.maximum(asked // 3, 5)), 3, 12)
    needed = np.where(path == SHORT, counts, np.minimum(enough, (counts + 1) // 2))
    return Postings(passage_index(values[used], entry_of[used]), needed, np.diff(bounds) + 8)


def _answers(items: Sequence[Item]) -> Answers:
    tokens = tokenise(match_text(strings(item.answer for item in items)))
    choices = np.array([len(item.choices) for item in items], np.int64)
    return Answers(tokens.hashes, tokens.offsets, choices, hashes_of(_CUES), hashes_of(list("abcdefghij")))
