"""An exact search for pairs that reach a Jaccard or a containment, by prefix filtering.

MinHash misses a pair now and then, which costs deduplication a row and would cost a split its promise.

If a text may have at most `m` shingles outside a larger partner, then the partner holds one of any `m + 1` of
them. So each text is indexed under its `m + 1` rarest, its prefix, and larger texts are streamed past the index.
A shingle that occurs once needs no entry, which leaves most texts of a corpus out of the index altogether.

All texts order their shingles alike, so two texts share nothing before the first shingle at which they meet. What is
left of the larger from there on bounds their overlap. That is what keeps pages with one template from being compared.
"""

from typing import NamedTuple

import numpy as np

from reviewer.arrays import offsets_of
from reviewer.compiling import inlined, kernel
from reviewer.lexical.overlap import FREE, cleared, slot_of
from reviewer.lexical.passage_index import PassageIndex, find, may_hold, passage_index
from reviewer.ragged import Ragged
from reviewer.threads import in_threads, shards

NEVER = 2.0
"""A threshold that no pair reaches."""

_MOST_LINKS = 8  # For one text in one search. A dense cluster would otherwise give all its pairs.
_MOST_COUNTERS = 29  # As a power of two.
_SLACK = 1e-9


class Prefixes(NamedTuple):
    values: np.ndarray
    offsets: np.ndarray
    """Each text's different shingles, the rarest first."""
    alone: np.ndarray
    """int32[texts]: how many of them, from the first on, no other text has."""
    jaccard: float
    containment: float


class Found(NamedTuple):
    small: np.ndarray
    large: np.ndarray
    unfinished: np.ndarray
    """The texts that stopped at their limit of links, and must be searched for again."""


class _Circles(NamedTuple):
    """Under a shingle, owners stand circle by circle, by each circle's smallest text and then by their own size."""

    of: np.ndarray
    least: np.ndarray
    """The size of each circle's smallest text."""
    ends: np.ndarray
    """For each entry of the index, where its circle's entries under that shingle end."""


def prefixes(sets: Ragged, jaccard: float, containment: float) -> Prefixes:
    """Reorders `sets` in place. Shingles share counters, which can only make one seem less rare than it is."""
    bits = min(max((2 * len(sets.values)).bit_length(), 10), _MOST_COUNTERS)
    counts, shift = np.zeros(1 << bits, np.uint16), np.uint64(64 - bits)
    _count(sets.values, counts, shift)

    def order(shard: slice) -> np.ndarray:
        return _rarest_first(sets.values, sets.offsets[shard.start : shard.stop + 1], counts, shift)

    return Prefixes(*sets, np.concatenate(list(in_threads(order, shards(sets.offsets)))), jaccard, containment)


def search(texts: Prefixes, small: np.ndarray, large: np.ndarray, circle: np.ndarray, barred: np.ndarray) -> Found:
    """A match for every two circles that have one, of a text in `large` with one in `small` that is no larger.

    `circle` numbers the texts so that equal numbers need no comparing. `barred` holds sorted pair keys that
    are never matches.
    """
    sizes = np.diff(texts.offsets)
    least = np.full(len(sizes) + 1, sizes.max(initial=0))
    np.minimum.at(least, circle[small], sizes[small])
    index = _index(texts, small[np.lexsort((sizes[small], circle[small], least[circle[small]]))])
    if not len(index.keys) or not len(large):
        return Found(large[:0], large[:0], large[:0])
    circles, steps = _Circles(circle, least, _run_ends(index, circle)), shards(offsets_of(sizes[large]), 1 << 19)
    packed = np.concatenate(list(in_threads(lambda at: _search(texts, index, circles, large[at], barred), steps)))
    seekers, links = np.unique(packed & 0xFFFFFFFF, return_counts=True)
    return Found(packed >> 32, packed & 0xFFFFFFFF, seekers[links >= _MOST_LINKS])


def _index(texts: Prefixes, members: np.ndarray) -> PassageIndex:
    """A shingle's owners stand in the order of `members`."""
    sizes, share = np.diff(texts.offsets), min(texts.containment, 2 * texts.jaccard / (1 + texts.jaccard))
    length = sizes - np.maximum(np.ceil(share * sizes - _SLACK), 1).astype(np.int64) + 1
    entries = np.maximum(length - texts.alone, 0)
    members = members[entries[members] > 0]
    starts = offsets_of(entries[members])
    turn = np.repeat(np.arange(len(members)), entries[members])
    at = np.arange(len(turn)) + (texts.offsets[members] + texts.alone[members] - starts[:-1])[turn]
    index = passage_index(texts.values[at], turn)
    packed = np.sort(np.repeat(np.arange(len(index.keys)), np.diff(index.offsets)) << 32 | index.owners)
    return index._replace(owners=members[packed & 0xFFFFFFFF].astype(np.int32))


def _run_ends(index: PassageIndex, circle: np.ndarray) -> np.ndarray:
    starts = np.append(np.diff(circle[index.owners], prepend=-1) != 0, True)
    starts[index.offsets] = True
    return np.flatnonzero(starts)[np.cumsum(starts[:-1])]


@kernel
def _count(values: np.ndarray, counts: np.ndarray, shift: np.uint64) -> None:
    for value in values:
        counts[value >> shift] += counts[value >> shift] < 0xFFFF


@kernel
def _rarest_first(values: np.ndarray, offsets: np.ndarray, counts: np.ndarray, shift: np.uint64) -> np.ndarray:
    alone = np.zeros(len(offsets) - 1, np.int32)
    for text in range(len(alone)):
        own = values[offsets[text] : offsets[text + 1]]
        for i in range(len(own)):
            if counts[own[i] >> shift] == 1:
                own[i], own[alone[text]] = own[alone[text]], own[i]
                alone[text] += 1
        rest = own[alone[text] :]
        rest[:] = rest[np.argsort(counts[rest >> shift].astype(np.uint64) << np.uint64(48) | rest >> np.uint64(16))]
    return alone


@kernel
def _search(
    texts: Prefixes, index: PassageIndex, circles: _Circles, seekers: np.ndarray, barred: np.ndarray
) -> np.ndarray:
    """Pairs packed as `small << 32 | large`."""
    values, offsets, alone, jaccard, containment = texts
    keys, bounds, owners, words, first_key, shift = index
    circle, least, ends = circles
    links = [np.int64(0)][:0]
    # The last text that each was compared with, and the last circle that each circle is known to reach.
    tried, joined = np.full(len(alone), -1, np.int32), np.full(len(alone) + 1, -1, np.int32)
    table, mask = np.empty(0, np.uint64), np.uint64(0)
    for large in seekers:
        size, shared = offsets[large + 1] - offsets[large], values[offsets[large] + alone[large] : offsets[large + 1]]
        joined[circle[large]], limit, tabled = circle[large], len(links) + _MOST_LINKS, False
        for passed, shingle in enumerate(shared):
            key = find(keys, first_key, shift, shingle) if may_hold(words, shift, shingle) else -1
            at, left = bounds[max(key, 0)], len(shared) - passed
            while at < bounds[key + 1] and len(links) < limit:
                small = owners[at]
                own, smallest = offsets[small + 1] - offsets[small], least[circle[small]]
                if smallest > size or _needed(smallest, size, jaccard, containment) > left:
                    break
                needed = _needed(own, size, jaccard, containment)
                if joined[circle[small]] == circle[large] or own > size or needed > left:
                    at = ends[at]
                    continue
                at += 1
                spare = own - alone[small] - needed
                if tried[small] == large or spare < 0:
                    continue
                tried[small] = large
                if not tabled:
                    (table, mask), tabled = cleared(table, len(shared)), True
                    for value in shared:
                        table[slot_of(table, mask, value)] = value
                close = _lacks_at_most(table, mask, values[offsets[small] + alone[small] : offsets[small + 1]], spare)
                if close and not _holds(barred, np.int64(min(small, large)) << 32 | max(small, large)):
                    joined[circle[small]] = circle[large]
                    links.append(np.int64(small) << 32 | large)
    return np.array(links, np.int64)


@inlined
def _needed(small: int, large: int, jaccard: float, containment: float) -> int:
    """The fewest shared shingles with which sets of these sizes reach either threshold."""
    return max(int(np.ceil(min(containment * small, jaccard / (1 + jaccard) * (small + large)) - _SLACK)), 1)


@inlined
def _lacks_at_most(table: np.ndarray, mask: np.uint64, shingles: np.ndarray, spare: int) -> bool:
    for shingle in shingles:
        spare -= table[slot_of(table, mask, shingle)] == FREE
        if spare < 0:
            return False
    return True


@kernel
def _holds(keys: np.ndarray, key: int) -> bool:
    at = np.searchsorted(keys, key)
    return bool(at < len(keys) and keys[at] == key)
