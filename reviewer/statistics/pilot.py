"""The pilot: a stratified random sample that looks hardest at the highest scores."""

import numpy as np

from reviewer.statistics.rules import shares_below

PILOT_SIZE = 100
MOST_STRATA = 8
SMALLEST_STRATUM = 16


def strata(jaccard: np.ndarray, cosine: np.ndarray) -> np.ndarray:
    """`int8[n]`: 0 for the bottom half by the better of the two ranks, 1 for the next quarter, and so on.

    Tied candidates stay together, so a stratum can be empty.
    """
    rank = shares_below(np.fmax(shares_below(jaccard), shares_below(cosine)))
    top = min(int(np.log2(max(len(rank) / SMALLEST_STRATUM, 1))), MOST_STRATA - 1)
    return np.minimum(-np.log2(1 - rank), top).astype(np.int8)


def draw_pilot(jaccard: np.ndarray, cosine: np.ndarray, seed: int, size: int = PILOT_SIZE) -> np.ndarray:
    """Candidate indices in serving order: rounds of one from each stratum, shuffled so order tells nothing.

    Every prefix is a stratified random sample, and a larger `size` continues the same draw.
    """
    stratum = strata(jaccard, cosine)
    lots = np.random.default_rng([seed, 3]).random(len(stratum))
    drawn = [smallest(lots, np.flatnonzero(stratum == level), size) for level in range(MOST_STRATA)]
    rounds = np.concatenate([np.arange(len(members)) for members in drawn])
    levels = np.repeat(np.arange(MOST_STRATA), [len(members) for members in drawn])
    turns = np.random.default_rng([seed, 1]).random((min(size, len(stratum)), MOST_STRATA))
    return np.concatenate(drawn)[np.lexsort((turns[rounds, levels], rounds))][:size]


def smallest(lots: np.ndarray, members: np.ndarray, count: int) -> np.ndarray:
    """The `count` members with the smallest lots, smallest first."""
    if len(members) > count:
        members = members[np.argpartition(lots[members], count)[:count]]
    return members[np.argsort(lots[members], kind="stable")]
