"""The passage channel: short documents that are copied whole into long ones, where Jaccard can't see them."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reviewer.compiling import inlined, kernel
from reviewer.lexical.passage_index import PassageIndex, find, may_hold, passage_index
from reviewer.ragged import Ragged
from reviewer.scratch import Stored
from reviewer.text.digests import word_at
from reviewer.text.tokens import Tokens
from reviewer.threads import Engine, shards

PASSAGE_TOKENS = 13
"""The length of an anchor, and so of the shortest text that is looked for inside others."""
CONTAINED = 0.9
"""The containment from which one text counts as inside another."""

_ANCHORS = 4
_MOST_OWNERS = 64  # An anchor that more texts share is a template, and says nothing about any of them.
_LONGER = 1.1
_TASK_TOKENS = 1 << 21
_FIRST, _SECOND = np.uint64(0x9E3779B97F4A7C15), np.uint64(0x9FB21C651E98DF25)


class Passages(NamedTuple):
    short: np.ndarray
    long: np.ndarray
    unsearched: int
    """Texts that are too short to look for, or made of templates throughout."""


def token_bytes(tokens: Tokens) -> Ragged:
    """One byte of each token's hash. That tells runs of 13 apart, and spares the search a second tokenising."""
    return Ragged(tokens.hashes.astype(np.uint8), tokens.offsets)


@kernel
def anchors(data: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """uint64[texts, 4]: runs from the start, middle and end of each text's token bytes. Zero for short texts."""
    out = np.zeros((len(offsets) - 1, _ANCHORS), np.uint64)
    for text in range(len(out)):
        last = offsets[text + 1] - offsets[text] - PASSAGE_TOKENS
        for i in range(_ANCHORS * (last >= 0)):
            out[text, i] = _run(data, offsets[text] + last * i // (_ANCHORS - 1))
    return out


@inlined
def _run(data: np.ndarray, at: int) -> np.uint64:
    return (word_at(data, at, 8) * _FIRST + word_at(data, at + PASSAGE_TOKENS - 8, 8)) * _SECOND


def find_passages(
    data: Stored, starts: np.ndarray, sizes: np.ndarray, all_anchors: np.ndarray, scratch: Path, engine: Engine
) -> Passages:
    """Pairs in which a longer text holds all the anchors of a shorter one, or all but one.

    Text `i` has `sizes[i]` token bytes in `data`, from `starts[i]` on.
    """
    sought = np.flatnonzero((sizes >= PASSAGE_TOKENS) & (sizes * _LONGER <= sizes.max(initial=0)))
    index = passage_index(all_anchors[sought].ravel(), np.repeat(sought, _ANCHORS).astype(np.int32))
    owner_counts = np.diff(index.offsets)
    usable = np.bincount(index.owners[np.repeat(owner_counts <= _MOST_OWNERS, owner_counts)], minlength=len(sizes))
    shared = [Stored.of(scratch, array) for array in (*index[:-1], sizes, np.minimum(usable, _ANCHORS - 1))]
    work, order = partial(_search_texts, data, shared, index.shift), np.argsort(starts)  # The file is read in order.
    order = order[sizes[order] >= _LONGER * sizes[sought].min(initial=1 << 30)]
    size = min(max(_TASK_TOKENS, index.keys.nbytes // 4), 8 * _TASK_TOKENS)  # Each task maps the index anew.
    del index, owner_counts
    parts = ((starts[order[step]], order[step]) for step in shards(np.append(starts[order], data.shape[0]), size))
    packed = np.concatenate(list(engine(work, parts)))
    unsearched = np.count_nonzero(sizes < PASSAGE_TOKENS) + np.count_nonzero(usable[sought] == 0)
    return Passages(packed >> 32, packed & 0xFFFFFFFF, int(unsearched))


def _search_texts(data: Stored, shared: list[Stored], shift: np.uint64, part: tuple[np.ndarray, ...]) -> np.ndarray:
    keys, offsets, owners, words, first_key, sizes, needed = (each.open() for each in shared)
    index = PassageIndex(keys, offsets, owners, words, first_key, shift)
    starts, numbers = part[0], part[1].copy()  # A copy, as Ray's arrays are read-only.
    first, end = (int(starts[0]), int(starts[-1] + sizes[numbers[-1]])) if len(starts) else (0, 0)
    return _search(index, data.open(first, end - first), starts - first, numbers, sizes, needed)


@kernel
def _search(
    index: PassageIndex,
    data: np.ndarray,
    starts: np.ndarray,
    numbers: np.ndarray,
    sizes: np.ndarray,
    needed: np.ndarray,
) -> np.ndarray:
    """Pairs packed as `short << 32 | long`, for the long texts with these `numbers`."""
    keys, bounds, owners, words, first_key, shift = index
    pairs = [np.int64(0)][:0]
    likely, held, votes = np.empty(0, np.uint64), np.empty(0, np.int64), np.empty(0, np.int64)
    for text in range(len(numbers)):
        start, runs = starts[text], sizes[numbers[text]] - PASSAGE_TOKENS + 1
        if runs > len(held):
            likely, held = np.empty(runs, np.uint64), np.empty(runs, np.int64)
        count = voted = passed = 0
        for at in range(runs):  # A loop of its own, which LLVM vectorises.
            likely[at] = _run(data, start + at)
        for run in likely[:runs]:  # With no branch, so that cache misses overlap.
            likely[np.uint64(passed)] = run
            passed += may_hold(words, shift, run)
        for run in likely[:passed]:
            key = find(keys, first_key, shift, run)
            if key >= 0:
                owner_count = bounds[key + 1] - bounds[key]
                held[count] = key
                count += owner_count <= _MOST_OWNERS and (owner_count > 1 or owners[bounds[key]] != numbers[text])
        if count == 0:
            continue
        if count * _MOST_OWNERS > len(votes):
            votes = np.empty(count * _MOST_OWNERS, np.int64)
        held[:count].sort()
        for i in range(count):
            if i == 0 or held[i] != held[i - 1]:
                for owner in owners[bounds[held[i]] : bounds[held[i] + 1]]:
                    votes[voted] = owner
                    voted += sizes[owner] * _LONGER <= sizes[numbers[text]]
        votes[:voted].sort()
        streak = 0
        for i in range(voted):
            streak = streak + 1 if i and votes[i] == votes[i - 1] else 1
            if streak == needed[votes[i]]:
                pairs.append(votes[i] << 32 | numbers[text])
    return np.array(pairs, np.int64)
