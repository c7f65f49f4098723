"""Rules and score ranks: what the other statistics modules share."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reviewer.errors import ReviewerError


@dataclass(frozen=True)
class Rule:
    """Accepts a pair that reaches either threshold. `math.inf` means that the score is not used."""

    jaccard: float = math.inf
    cosine: float = math.inf

    def accepts(self, jaccard: np.ndarray, cosine: np.ndarray, eligible: np.ndarray) -> np.ndarray:
        return eligible & ((jaccard >= self.jaccard) | (cosine >= self.cosine))


# What a rule removes: each removed document's key (uint64) and the candidate index of its receipt.
Removals = Callable[[Rule], tuple[np.ndarray, np.ndarray]]


def check_target(target: float) -> None:
    if not 0 < target < 1:
        raise ReviewerError(f"A target of {target} is out of range. Give a share between 0 and 1, like 0.9.")


def duplicates_needed(size: int, target: float) -> int:
    """The fewest duplicates among `size` that meet `target`. Rounding keeps 0.55 * 100 from needing 56."""
    return math.ceil(round(target * size, 9))


def shares_below(scores: np.ndarray) -> np.ndarray:
    """Each score's mid-rank among those present, between 0 and 1. Ties share a rank and NaN stays NaN."""
    present = ~np.isnan(scores)
    _, value, counts = np.unique(scores[present], return_inverse=True, return_counts=True)
    ranks = np.full(len(scores), np.nan)
    ranks[present] = ((np.cumsum(counts) - counts / 2) / max(len(value), 1))[value]
    return ranks
