"""Queues: which pairs to label next, and why."""

from typing import NamedTuple

import numpy as np

from reviewer.calibration.audits import PURPOSES, audit
from reviewer.calibration.certification import certify
from reviewer.calibration.removals import margins
from reviewer.calibration.samples import pilot
from reviewer.deciding.verdicts import DUPLICATE, NONE, SIMILAR, passes_guard
from reviewer.language import later
from reviewer.results.result import Result
from reviewer.statistics.pilot import smallest

QUEUES = {
    "certify": later("A random pilot, then the pairs that the certificate's test needs next."),
    "sample": later("More of the random sample, to narrow the intervals on precision and recall."),
    "uncertain": later("The pairs that the labels so far say least about."),
    "near": later("The pairs closest to a duplicate threshold, on either side."),
    "impact": later("Pairs with the verdict similar, those that touch the most rows and other pairs first."),
    "region": later("The pairs in the region selected on the scatter."),
    "audit": later("Removed and kept pairs, drawn at random and shuffled together."),
    "drift": later("Pairs near the thresholds, drawn at random from this batch."),
}
"""Labels from the queues that are not drawn at random override verdicts, and bias no estimate."""


class Region(NamedTuple):
    """A box on the scatter. `score` is on its vertical axis."""

    jaccard: tuple[float, float]
    score: str
    span: tuple[float, float]

    def holds(self, result: Result) -> np.ndarray:
        x, y = result.candidates.jaccard, getattr(result.candidates, self.score)
        return (self.jaccard[0] <= x) & (x <= self.jaccard[1]) & (self.span[0] <= y) & (y <= self.span[1])

    def unlabelled(self, result: Result) -> int:
        return int(np.count_nonzero(self.holds(result) & (result.labels == NONE)))


def next_pairs(result: Result, queue: str, count: int, region: Region | None = None) -> np.ndarray:
    """The keys of up to `count` unlabelled pairs, in order."""
    if queue in ("certify", "sample"):
        drawn = pilot(result, store=True).drawn
        if queue == "certify":
            return certify(result, queue_size=count).queue
        return result.candidates.take(drawn[result.labels[drawn] == NONE][:count]).keys
    if queue in PURPOSES:
        report = audit(result, queue)
        return report.queue[:count] if report else np.empty(0, np.int64)
    if not result.candidates.size:
        return np.empty(0, np.int64)
    cost = _costs(result, queue, region)
    return result.candidates.take(
        smallest(cost, np.flatnonzero((result.labels == NONE) & np.isfinite(cost)), count)
    ).keys


def _costs(result: Result, queue: str, region: Region | None) -> np.ndarray:
    """Lowest first. Pairs with an infinite cost are not in the queue."""
    pairs, eligible = result.candidates, passes_guard(result.candidates, result.policy)
    if queue == "uncertain":
        from reviewer.statistics.model import duplicate_chance

        return np.abs(duplicate_chance(pairs.jaccard, pairs.cosine, eligible, result.labels) - 0.5)
    if queue == "near":
        return np.where(eligible, np.abs(margins(pairs, result.policy)), np.inf)
    if queue == "impact":
        ends = np.concatenate([pairs.a[result.verdicts == DUPLICATE], pairs.b[result.verdicts == DUPLICATE]])
        reach = result.scan.copies + np.bincount(ends, minlength=len(result.scan.copies))
        return np.where(result.verdicts == SIMILAR, -(reach[pairs.a] + reach[pairs.b] + pairs.jaccard), np.inf)
    shuffled = np.random.default_rng(0).random(pairs.size)
    return np.where(region.holds(result) if region else False, shuffled, np.inf)
