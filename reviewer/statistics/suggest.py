"""Rules suggested by the labels. They are estimates: the labels that choose a rule also flatter it.

Each function looks along one line of rules, not over the whole plane of thresholds, which leaves it less
room to fit noise. With `weights` (one for each candidate), labels of weight 0 are left out.
"""

from dataclasses import dataclass

import numpy as np

from reviewer.deciding.verdicts import DISTINCT, DUPLICATE, NONE, SIMILAR, SKIPPED
from reviewer.statistics.model import duplicate_chance
from reviewer.statistics.path import Path, loosen
from reviewer.statistics.rules import Rule, check_target

FEWEST_LABELS = 20
FEWEST_OF_A_KIND = 5
ROUNDING = 1e-9


@dataclass(frozen=True)
class _Tally:
    """The labelled pairs that each rule on a path accepts."""

    path: Path
    pairs: np.ndarray
    hits: np.ndarray  # Weight of the duplicates among them.
    misses: np.ndarray
    all_hits: float


def precision_first(
    jaccard: np.ndarray,
    cosine: np.ndarray,
    eligible: np.ndarray,
    labels: np.ndarray,
    target: float,
    weights: np.ndarray | None = None,
) -> Rule | None:
    """The rule that finds the most duplicates with an estimated precision of `target` or more."""
    check_target(target)
    if (tally := _tally(jaccard, cosine, eligible, labels, weights)) is None:
        return None
    meets = (tally.hits >= target * (tally.hits + tally.misses) - ROUNDING) & (tally.pairs >= FEWEST_OF_A_KIND)
    return tally.path.rule(int(np.argmax(tally.hits * meets))) if meets.any() else None


def recall_first(
    jaccard: np.ndarray,
    cosine: np.ndarray,
    eligible: np.ndarray,
    labels: np.ndarray,
    target: float,
    weights: np.ndarray | None = None,
) -> Rule | None:
    """The tightest rule with an estimated recall of `target` or more. The guard can put that out of reach."""
    check_target(target)
    if (tally := _tally(jaccard, cosine, eligible, labels, weights)) is None:
        return None
    meets = tally.hits >= target * tally.all_hits - ROUNDING
    return tally.path.rule(int(meets.argmax())) if meets.any() else None


def similar_rule(
    jaccard: np.ndarray,
    cosine: np.ndarray,
    labels: np.ndarray,
    duplicate: Rule,
    weights: np.ndarray | None = None,
) -> Rule | None:
    """The rule that best tells similar and duplicate pairs from distinct ones (by F1), loosened as far as
    `duplicate` where it would be tighter. Skipped pairs are left out.
    """
    related = np.select([labels == SIMILAR, labels == SKIPPED], [DUPLICATE, NONE], labels)
    tally = _tally(jaccard, cosine, np.ones(len(labels), bool), related, weights)
    if tally is None or np.count_nonzero(_counts(labels, weights) & (labels == DISTINCT)) < FEWEST_OF_A_KIND:
        return None
    best = tally.path.rule(int(np.argmax(tally.hits / (tally.hits + tally.misses + tally.all_hits))))
    return Rule(min(best.jaccard, duplicate.jaccard), min(best.cosine, duplicate.cosine))


def _counts(labels: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    return (labels != NONE) & (True if weights is None else weights > 0)


def _tally(
    jaccard: np.ndarray,
    cosine: np.ndarray,
    eligible: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray | None,
) -> _Tally | None:
    """None if the labels are too few to suggest anything."""
    rows = np.flatnonzero(_counts(labels, weights))
    duplicate = labels[rows] == DUPLICATE
    if len(rows) < FEWEST_LABELS or duplicate.sum() < FEWEST_OF_A_KIND:
        return None
    weight = np.ones(len(rows)) if weights is None else weights[rows]
    scores = jaccard[rows], cosine[rows], eligible[rows]
    path = loosen(*scores, duplicate_chance(*scores, labels[rows]))
    hits, misses = path.accepted(weight * duplicate), path.accepted(weight * ~duplicate)
    return _Tally(path, path.accepted(np.ones(len(rows))), hits, misses, weight[duplicate].sum())
