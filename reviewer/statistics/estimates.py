"""Precision and recall of pairs among the candidates, with 95% intervals, from a stratified sample.

A rule cuts each stratum into accepted and rejected candidates. The sizes of both parts are known, and the
sample is uniform within each, so only the number of duplicates among their unlabelled members is in doubt.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import betaincinv
from scipy.stats import hypergeom

from reviewer.deciding.verdicts import DUPLICATE, NONE
from reviewer.statistics.pilot import MOST_STRATA
from reviewer.statistics.rules import Rule

TAIL = 0.025
# Recall hangs on a dozen labels in the largest stratum, where the approximations below run a little
# narrow. Halving the tails brought its measured coverage back above 95%.
RECALL_TAIL = TAIL / 2
TINY = 1e-9


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    """`precision` is None if no sampled pair is accepted, and `recall` if none is a duplicate."""

    accepted: int
    sampled: int  # Labelled pairs of the sample among those accepted.
    precision: Interval | None
    recall: Interval | None


@dataclass(frozen=True)
class Sample:
    """Each candidate's stratum, and its label if it was drawn at random."""

    strata: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, strata: np.ndarray, drawn: Sequence[int] | np.ndarray, labels: np.ndarray) -> "Sample":
        """Keeps the labels of `drawn` only, since hand-picked ones would bias every estimate."""
        rows = np.asarray(drawn, np.int64)
        random = np.full_like(labels, NONE)
        random[rows] = labels[rows]
        return cls(strata, random)

    def weights(self) -> np.ndarray:
        """How many candidates each sampled pair stands for; 0 outside the sample."""
        sampled = self.labels != NONE
        sizes = np.bincount(self.strata) / np.maximum(np.bincount(self.strata, sampled), 1)
        return sizes[self.strata] * sampled


def estimate(accepted: np.ndarray, sample: Sample, subset: np.ndarray | None = None) -> Estimate:
    """For the candidates marked `accepted`, as by `Rule.accepts`, within `subset` if one is given."""
    return _estimates(accepted.astype(np.int64), 1, sample, subset)[0]


def curve(
    jaccard: np.ndarray,
    cosine: np.ndarray,
    eligible: np.ndarray,
    sample: Sample,
    rule: Rule,
    score: Literal["jaccard", "cosine"],
    thresholds: Sequence[float] | np.ndarray,
) -> list[Estimate]:
    """One estimate for each of `thresholds` on `score`, with the rule's other threshold held still."""
    values = jaccard if score == "jaccard" else cosine
    cuts, places = np.unique(np.asarray(thresholds, values.dtype), return_inverse=True)
    passed = np.searchsorted(cuts, values, side="right") * (eligible & ~np.isnan(values))
    passed[replace(rule, **{score: np.inf}).accepts(jaccard, cosine, eligible)] = len(cuts)
    estimates = _estimates(passed, len(cuts), sample)
    return [estimates[place] for place in places]


def audit_interval(count: int, sampled: int, population: int) -> Interval | None:
    """The exact (hypergeometric) interval for a share, seen `count` times in a simple random sample."""
    if not sampled:
        return None

    def fewest(seen: int) -> int:
        totals = range(population + 1)
        return bisect_left(totals, True, key=lambda total: hypergeom.sf(seen - 1, population, total, sampled) > TAIL)

    return Interval(count / sampled, fewest(count) / population, 1 - fewest(sampled - count) / population)


def _estimates(passed: np.ndarray, rules: int, sample: Sample, subset: np.ndarray | None = None) -> list[Estimate]:
    """For nested rules, loosest first, of which candidate `i` passes the first `passed[i]`."""
    cells, labels = passed * MOST_STRATA + sample.strata, sample.labels
    if subset is not None:
        cells, labels = cells[subset], labels[subset]
    kinds = (cells, cells[labels != NONE], cells[labels == DUPLICATE])
    counts = np.stack([np.bincount(kind, minlength=(rules + 1) * MOST_STRATA) for kind in kinds])
    running = counts.reshape(3, rules + 1, MOST_STRATA).cumsum(axis=1)
    rejected, accepted = running[:, :-1], running[:, -1:] - running[:, :-1]
    found, missed = _duplicates(accepted, RECALL_TAIL), _duplicates(rejected, RECALL_TAIL)
    size, sampled, _ = accepted.sum(axis=2)
    precision = _duplicates(accepted, TAIL) / np.maximum(size, 1)
    share = found[0] / np.maximum(found[0] + missed[0], TINY)
    recall = np.stack([share, _least_share(found, missed), 1 - _least_share(missed, found)])
    return [
        Estimate(
            int(size[rule]),
            int(sampled[rule]),
            Interval(*precision[:, rule].tolist()) if sampled[rule] else None,
            Interval(*recall[:, rule].tolist()) if counts[2].any() else None,
        )
        for rule in range(rules)
    ]


def _duplicates(counts: np.ndarray, tail: float) -> np.ndarray:
    """`[value, low, high]` of each rule's number of duplicates, from three `[rules, strata]` counts."""
    size, sampled, hits = counts
    rates = hits / np.maximum(sampled, 1)
    seen = size * (sampled > 0)
    pooled = (seen * rates).sum(axis=1) / np.maximum(seen.sum(axis=1), 1)
    value = (size * np.where(sampled > 0, rates, pooled[:, None])).sum(axis=1)
    low = _fewest(size, sampled, hits, tail)
    high = size.sum(axis=1) - _fewest(size, sampled, sampled - hits, tail)
    return np.stack([value, np.minimum(low, value), np.maximum(high, value)])


def _fewest(size: np.ndarray, sampled: np.ndarray, hits: np.ndarray, tail: float) -> np.ndarray:
    """A lower bound on the hits in all strata together: Clopper and Pearson's, stretched over strata.

    Theirs is a quantile of the beta distribution that has one more miss than was seen. Here that miss is
    shared out, mostly to the strata where one label stands for the most candidates, and one beta is
    matched to the mean and variance of the total. A stratum with no label counts as all misses.
    """
    unseen = (size - sampled).astype(float)
    leverage = (unseen / np.maximum(sampled, 1) * (hits > 0)) ** 2
    trials = sampled + leverage / np.maximum(leverage.sum(axis=1, keepdims=True), TINY)
    rates = hits / np.maximum(trials, TINY)
    total = np.maximum((unseen * (hits > 0)).sum(axis=1), TINY)
    mean = np.clip((unseen * rates).sum(axis=1) / total, TINY, 1 - TINY)
    variance = (unseen * (unseen + trials) * rates * (1 - rates) / (trials + 1)).sum(axis=1) / total**2
    strength = np.clip(mean * (1 - mean) / np.maximum(variance, TINY**2) - 1, TINY, 1 / TINY)
    return hits.sum(axis=1) + np.floor(total * betaincinv(mean * strength, (1 - mean) * strength, tail))


def _least_share(part: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """A lower bound on `part / (part + rest)` from the bounds of each, by Donner and Zou's ratio method."""
    (value, low, _), (other, _, high) = part, rest
    top = low * (2 * value - low)
    bottom = value * other + np.sqrt(np.maximum((value * other) ** 2 - top * high * (2 * other - high), 0))
    return top / np.maximum(top + bottom, TINY)
