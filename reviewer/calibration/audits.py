"""Checks of a policy on fresh random pairs: an audit of both sides, and a check for drift."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from reviewer.calibration.certification import NO_CANDIDATES, covered, stored_target
from reviewer.calibration.removals import NEAR, margins, removals, undecided
from reviewer.calibration.samples import KIND, candidates_of, seed_of, store_sample, stored_sample
from reviewer.calibration.standing import standing
from reviewer.deciding.verdicts import DUPLICATE, NONE, passes_guard
from reviewer.language import joined, later
from reviewer.results.result import Result
from reviewer.statistics.estimates import Interval, audit_interval

PURPOSES = ("audit", "drift")
SIDE = 50

_MISSED = 0.1  # The share of kept candidates that may be duplicates before that is the diagnosis.


class Side(NamedTuple):
    """Removed pairs that are not duplicates, or kept candidates that are."""

    errors: int
    labelled: int
    drawn: int
    population: int

    @property
    def rate(self) -> Interval | None:
        return audit_interval(self.errors, self.labelled, self.population)


@dataclass(frozen=True)
class Audit:
    removed: Side
    kept: Side
    queue: np.ndarray
    """The pair keys still to label, the two sides shuffled together."""
    diagnosis: str
    """Empty until every pair is labelled."""
    current: bool
    """False if the policy has changed since the draw."""

    @property
    def findings(self) -> list[str]:
        def finding(side: Side, rate: Interval) -> str:
            errors, labelled = side.errors, side.labelled
            share = later(
                "{rate:.0%} of all {population:,} ({confidence:.0%} interval {low:.0%} to {high:.0%})",
                rate=rate.value,
                population=side.population,
                low=rate.low,
                high=rate.high,
                confidence=0.95,
            )
            if side is self.removed:
                return later(
                    "{errors} of {labelled} removals are not duplicates: {share}.",
                    errors=errors,
                    labelled=labelled,
                    share=share,
                )
            return later(
                "{errors} of {labelled} kept candidates are duplicates: {share}.",
                errors=errors,
                labelled=labelled,
                share=share,
            )

        return [finding(side, rate) for side in (self.removed, self.kept) if (rate := side.rate)]


def draw(result: Result, purpose: str, who: str = "") -> Audit:
    """For `drift`, both sides come from near the duplicate thresholds."""
    bare = undecided(result)
    pairs, stays = bare.candidates, np.zeros(len(bare.scan.texts.digest), bool)
    stays[bare.scan.text_of[bare.keep & (bare.scan.text_of >= 0)]] = True
    removed, kept = removals(bare)[1], (bare.verdicts != DUPLICATE) & stays[pairs.a] & stays[pairs.b]
    if purpose == "drift":
        near = (np.abs(margins(pairs, bare.policy)) < NEAR) & passes_guard(pairs, bare.policy)
        removed, kept = removed[near[removed]], kept & near
    sides = removed, np.flatnonzero(kept)
    chance = np.random.default_rng(seed_of(bare.scan.fingerprint, purpose, len(bare.workspace.log.events(KIND))))
    drawn = [chance.choice(side, min(SIDE, len(side)), replace=False) for side in sides]
    order = chance.permutation(sum(map(len, drawn)))
    details: dict[str, Any] = {
        "removed": (order < len(drawn[0])).tolist(),
        "populations": [len(side) for side in sides],
        "covers": covered(bare.policy),
    }
    store_sample(bare, purpose, np.concatenate(drawn)[order], who=who, **details)
    drawn_now = audit(result, purpose)
    assert drawn_now is not None
    return drawn_now


def audit(result: Result, purpose: str) -> Audit | None:
    """The latest draw on this scan, with the labels so far. A skipped pair counts as not a duplicate."""
    sample = stored_sample(result, purpose)
    if sample is None:
        return None
    rows, is_removed = candidates_of(result, sample), np.array(sample.payload["removed"], bool)
    rows, is_removed = rows[rows >= 0], is_removed[rows >= 0]
    labels = result.labels[rows]
    wrong = (labels != NONE) & ((labels == DUPLICATE) != is_removed)
    removed, kept = (
        Side(int(wrong[side].sum()), int((labels[side] != NONE).sum()), int(side.sum()), population)
        for side, population in zip((is_removed, ~is_removed), sample.payload["populations"], strict=True)
    )
    queue = result.candidates.take(rows[labels == NONE]).keys
    diagnose = _diagnosis if purpose == "audit" else _drift
    diagnosis = "" if len(queue) else diagnose(result, removed, kept)
    return Audit(removed, kept, queue, diagnosis, sample.payload["covers"] == covered(result.policy))


def _diagnosis(result: Result, removed: Side, kept: Side) -> str:
    if not result.pool.size:
        return NO_CANDIDATES
    allowed, found = 1 - stored_target(result.workspace.log), []
    if removed.rate and removed.rate.value > allowed + 1e-9:
        sure = later("Too loose") if removed.rate.low > allowed else later("Possibly too loose")
        found.append(
            later(
                "{sure}: more than {allowed:.0%} of the audited removals are not duplicates. Raise the thresholds.",
                sure=sure,
                allowed=allowed,
            )
        )
    if kept.rate and kept.rate.value > _MISSED:
        found.append(
            later(
                "Missing rewrites: {rate:.0%} of the audited kept candidates are duplicates. Certify a looser "
                "policy; a cosine threshold is what reaches paraphrases.",
                rate=kept.rate.value,
            )
        )
    return joined(found) or later(
        "No sign that the policy is too loose, or that it misses many rewrites among the candidates."
    )


def _drift(result: Result, removed: Side, kept: Side) -> str:
    from scipy.stats import fisher_exact

    if not removed.labelled:
        return later("No removal lies near the thresholds, so there is nothing to compare.")
    hits = removed.labelled - removed.errors
    now = later(
        "{hits} of {labelled} removals near the thresholds are duplicates", hits=hits, labelled=removed.labelled
    )
    then = (standing(result).certificate or {}).get("near_threshold") or {"labelled": 0, "duplicates": 0}
    if then["labelled"]:
        now = later(
            "{now}, against {duplicates} of {labelled} when it was certified",
            now=now,
            duplicates=then["duplicates"],
            labelled=then["labelled"],
        )
    table = [[hits, removed.errors], [then["duplicates"], then["labelled"] - then["duplicates"]]]
    if fisher_exact(table, alternative="less").pvalue < 0.05 or 2 * hits < removed.labelled:
        return later("Drift: only {now}. Certify again on this batch.", now=now)
    return later("No sign of drift: {now}. That is not a certificate for this batch.", now=now)
