"""The passage channel: short documents that are copied whole into long ones, where Jaccard can't see them."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reviewer.arrays import offsets_of
from reviewer.compiling import kernel
from reviewer.lexical.passage_index import PassageIndex, find, may_hold, passage_index
from reviewer.lexical.shingles import shingles
from reviewer.scratch import Stored
from reviewer.text.sources import MatchTexts
from reviewer.text.tokens import Tokens, tokenise
from reviewer.threads import Engine, in_threads, shards, text_shards

PASSAGE_TOKENS = 13
"""The length of an anchor, and so of the shortest text that is looked for inside others."""
CONTAINED = 0.9
"""The containment from which one text counts as inside another."""

_ANCHORS = 4
_MOST_OWNERS = 64  # An anchor that more texts share is a template, and says nothing about any of them.
_LONGER = 1.1
_TASK_BYTES = 1 << 22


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


def find_passages(
    texts: MatchTexts, all_anchors: np.ndarray, sizes: np.ndarray, scratch: Path, engine: Engine
) -> Passages:
    """Pairs in which a longer text holds all the anchors of a shorter one, or all but one."""
    sought = np.flatnonzero((sizes >= PASSAGE_TOKENS) & (sizes * _LONGER <= sizes.max(initial=0)))
    index = passage_index(all_anchors[sought].ravel(), np.repeat(sought, _ANCHORS).astype(np.int32))
    owner_counts = np.diff(index.offsets)
    usable = np.bincount(index.owners[np.repeat(owner_counts <= _MOST_OWNERS, owner_counts)], minlength=len(sizes))
    shared = [Stored.of(scratch, array) for array in (*index[:-1], sizes, np.minimum(usable, _ANCHORS - 1))]
    work, order = partial(_search_texts, shared, index.shift), np.argsort(texts.rows)  # The file is read in order.
    order = order[sizes[order] >= _LONGER * sizes[sought].min(initial=1 << 30)]
    size = min(max(_TASK_BYTES, index.keys.nbytes), 8 * _TASK_BYTES)  # Each task maps the index anew.
    del index, owner_counts
    parts = ((texts.only(order[step]), order[step]) for step in shards(offsets_of(texts.lengths[order]), size))
    packed = np.concatenate(list(engine(work, parts)))
    unsearched = np.count_nonzero(sizes < PASSAGE_TOKENS) + np.count_nonzero(usable[sought] == 0)
    return Passages(packed >> 32, packed & 0xFFFFFFFF, int(unsearched))


def _search_texts(shared: list[Stored], shift: np.uint64, part: tuple[MatchTexts, np.ndarray]) -> np.ndarray:
    keys, offsets, owners, words, first_key, sizes, needed = (each.open() for each in shared)
    index, texts = PassageIndex(keys, offsets, owners, words, first_key, shift), part[0].read()

    def search(shard: slice) -> np.ndarray:
        return _search(index, *shingles(tokenise(texts[shard]), PASSAGE_TOKENS), part[1][shard].copy(), sizes, needed)

    return np.concatenate(list(in_threads(search, text_shards(texts))))


@kernel
def _search(
    index: PassageIndex,
    values: np.ndarray,
    offsets: np.ndarray,
    numbers: np.ndarray,
    sizes: np.ndarray,
    needed: np.ndarray,
) -> np.ndarray:
    """Pairs packed as `short << 32 | long`, for the long texts with these `numbers`."""
    keys, bounds, owners, words, first_key, shift = index
    pairs = [np.int64(0)][:0]
    likely = np.empty(len(values), np.uint64)
    held, votes = np.empty(len(values), np.int64), np.empty(1024, np.int64)
    for text in range(len(offsets) - 1):
        count = voted = passed = 0
        for shingle in values[offsets[text] : offsets[text + 1]]:  # With no branch, so that cache misses overlap.
            likely[np.uint64(passed)] = shingle
            passed += may_hold(words, shift, shingle)
        for shingle in likely[:passed]:
            key = find(keys, first_key, shift, shingle)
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
        run = 0
        for i in range(voted):
            run = run + 1 if i and votes[i] == votes[i - 1] else 1
            if run == needed[votes[i]]:
                pairs.append(votes[i] << 32 | numbers[text])
    return np.array(pairs, np.int64)
