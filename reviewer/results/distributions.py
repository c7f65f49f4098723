"""Scores counted into bins, so that a chart costs the same for a hundred candidates as for millions."""

from functools import lru_cache

import numpy as np

from reviewer.scanning.scan import Scan

BINS = 50
CENTRES = (np.arange(BINS) + 0.5) / BINS


def histogram(scores: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """int[3, BINS]: scores from 0 to 1 for each label or verdict. Pairs without the score or a kind are left out."""
    present = ~np.isnan(scores) & (kinds >= 0) & (kinds < 3)
    return np.bincount(kinds[present] * np.int16(BINS) + _bins(scores[present]), minlength=3 * BINS).reshape(3, BINS)


@lru_cache(maxsize=2)
def density(scan: Scan, score: str) -> np.ndarray:
    """int[score, Jaccard], over all the scan's candidates that have the score."""
    values = getattr(scan.pairs, score)
    present = ~np.isnan(values)
    return np.bincount(_bins(values[present]) * BINS + _bins(scan.pairs.jaccard[present]), minlength=BINS**2).reshape(
        BINS, BINS
    )


def second_score(scan: Scan) -> str:
    """What to set against Jaccard: the cosine if the scan has any."""
    return "cosine" if scan.embedded and density(scan, "cosine").any() else "containment"


def _bins(scores: np.ndarray) -> np.ndarray:
    return np.clip(scores * BINS + 1e-9, 0, BINS - 1).astype(np.int16)
