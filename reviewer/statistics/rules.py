"""Rules, label codes and score ranks: what the other statistics modules share."""

import math
from dataclasses import dataclass

import numpy as np

UNLABELLED, DISTINCT, SIMILAR, DUPLICATE, SKIPPED = -1, 0, 1, 2, 3


@dataclass(frozen=True)
class Rule:
    """Accepts a pair that reaches either threshold. `math.inf` means that the score is not used."""

    jaccard: float = math.inf
    cosine: float = math.inf

    def accepts(self, jaccard: np.ndarray, cosine: np.ndarray, eligible: np.ndarray) -> np.ndarray:
        return eligible & ((jaccard >= self.jaccard) | (cosine >= self.cosine))


def shares_below(scores: np.ndarray) -> np.ndarray:
    """Each score's mid-rank among those present, between 0 and 1. Ties share a rank and NaN stays NaN."""
    present = ~np.isnan(scores)
    _, value, counts = np.unique(scores[present], return_inverse=True, return_counts=True)
    ranks = np.full(len(scores), np.nan)
    ranks[present] = ((np.cumsum(counts) - counts / 2) / max(len(value), 1))[value]
    return ranks
