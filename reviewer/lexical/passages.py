"""The passage channel: short documents that are copied whole into long ones, where Jaccard can't see them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reviewer.compiling import kernel
from reviewer.lexical.passage_index import PassageIndex, find, may_hold, passage_index
from reviewer.lexical.shingles import shingles
from reviewer.text.tokens import Tokens, tokenise
from reviewer.threads import in_threads, text_shards

PASSAGE_TOKENS = 13
"""The length of an anchor, and so of the shortest text that is looked for inside others."""
CONTAINED = 0.9
"""The containment from which one text counts as inside another."""

_ANCHORS = 4
_MOST_OWNERS = 64  # An anchor that more texts share is a template, and says nothing about any of them.
_LONGER = 1.1


class Passages(NamedTuple):
    short: np.ndarray
    long: np.ndarray
    unsearched: int
    """Texts that are too short to look for, or made of templates throughout."""


def anchors(tokens: Tokens) -> np.ndarray:
    """uint64[texts, 4]: runs of tokens from each text's start, middle and end. Meaningless for short texts."""
    values, offsets = shingles(tokens, PASSAGE_TOKENS)
    steps = np.maximum(np.diff(offsets) - 1, 0)[:, None] * np.arange(_ANCHORS) // (_ANCHORS - 1)
    return np.take(values if len(values) else np.zeros(1, np.uint64), offsets[:-1, None] + steps, mode="clip")


def find_passages(texts: pa.Array, all_anchors: np.ndarray, sizes: np.ndarray) -> Passages:
    """Pairs in which a longer text holds all the anchors of a shorter one, or all but one."""
    sought = np.flatnonzero((sizes >= PASSAGE_TOKENS) & (sizes * _LONGER <= sizes.max(initial=0)))
    index = passage_index(all_anchors[sought].ravel(), np.repeat(sought, _ANCHORS))
    owner_counts = np.diff(index.offsets)
    usable = np.bincount(index.owners[np.repeat(owner_counts <= _MOST_OWNERS, owner_counts)], minlength=len(sizes))
    needed = np.minimum(usable, _ANCHORS - 1)

    def search(shard: slice) -> np.ndarray:
        return _search(index, *shingles(tokenise(texts[shard]), PASSAGE_TOKENS), shard.start, sizes, needed)

    packed = np.concatenate([np.empty(0, np.int64), *in_threads(search, text_shards(texts) if len(sought) else [])])
    unsearched = np.count_nonzero(sizes < PASSAGE_TOKENS) + np.count_nonzero(usable[sought] == 0)
    return Passages(packed >> 32, packed & 0xFFFFFFFF, int(unsearched))


@kernel
def _search(
    index: PassageIndex,
    values: np.ndarray,
    offsets: np.ndarray,
    first: int,
    sizes: np.ndarray,
    needed: np.ndarray,
) -> np.ndarray:
    """Pairs packed as `short << 32 | long`, for the shard whose first text is number `first`."""
    keys, bounds, owners, words, first_key, shift = index
    pairs = [np.int64(0)][:0]
    held, votes = np.empty(len(values), np.int64), np.empty(1024, np.int64)
    for text in range(len(offsets) - 1):
        count = voted = 0
        for shingle in values[offsets[text] : offsets[text + 1]]:
            if not may_hold(words, shift, shingle):
                continue
            key = find(keys, first_key, shift, shingle)
            if key >= 0:
                owner_count = bounds[key + 1] - bounds[key]
                held[count] = key
                count += owner_count <= _MOST_OWNERS and (owner_count > 1 or owners[bounds[key]] != first + text)
        if count == 0:
            continue
        if count * _MOST_OWNERS > len(votes):
            votes = np.empty(count * _MOST_OWNERS, np.int64)
        held[:count].sort()
        for i in range(count):
            if i == 0 or held[i] != held[i - 1]:
                for owner in owners[bounds[held[i]] : bounds[held[i] + 1]]:
                    votes[voted] = owner
                    voted += sizes[owner] * _LONGER <= sizes[first + text]
        votes[:voted].sort()
        run = 0
        for i in range(voted):
            run = run + 1 if i and votes[i] == votes[i - 1] else 1
            if run == needed[votes[i]]:
                pairs.append(votes[i] << 32 | first + text)
    return np.array(pairs, np.int64)
