"""What may be said of a policy's error: nothing, an estimate, or a certificate that still holds."""

from contextlib import suppress
from typing import Any, Literal, NamedTuple

import numpy as np

from reviewer.calibration.removals import removals, removals_digest, undecided
from reviewer.deciding.keep_order import UnusableRule
from reviewer.deciding.policy import Policy
from reviewer.deciding.verdicts import DUPLICATE, NONE
from reviewer.language import joined, later
from reviewer.results.decisions import labels_at
from reviewer.results.result import Result
from reviewer.statistics.rules import duplicates_needed
from reviewer.store import policies

Certificate = dict[str, Any]


class Standing(NamedTuple):
    kind: Literal["uncalibrated", "estimated", "certified", "stale"]
    message: str
    certificate: Certificate | None = None


def standing(result: Result) -> Standing:
    issued = [each.certificate for each in policies.history(result.workspace.log) if each.certificate]
    if same := [each for each in issued if Policy.from_json(each["covers"]).thresholds == result.policy.thresholds]:
        return _certified(result, same)
    if result.policy.thresholds == Policy().thresholds:
        return Standing("uncalibrated", later("This is the cautious default. Its error on this corpus is not known."))
    return Standing("estimated", later("These thresholds are not certified: their precision is only an estimate."))


def _certified(result: Result, issued: list[Certificate]) -> Standing:
    from reviewer.calibration.certification import CONFIDENCE, claim, covered

    certificate = next((each for each in reversed(issued) if each["covers"] == covered(result.policy)), issued[-1])
    if cause := _why_stale(result, certificate):
        return Standing("stale", cause, certificate)
    attempts = later(
        "This was attempt {attempt} on this scan, and each attempt has its own {risk:.0%} risk.",
        attempt=certificate["attempt"],
        risk=1 - CONFIDENCE,
    )
    said = [claim(certificate["target"], certificate["removals"]), attempts if certificate["attempt"] > 1 else ""]
    return Standing("certified", joined(said), certificate)


def _why_stale(result: Result, certificate: Certificate) -> str:
    bare = undecided(result)
    if certificate["removals_digest"] != removals_digest(bare):
        if certificate["scan"] == result.scan.fingerprint:
            cause = later("The certificate is stale: it was given for another keep rule, with other removals.")
        else:
            cause = later("The certificate is stale: it was given for another scan, with other removals.")
        return joined([cause, later("Check for drift, or certify again.")])
    labels = bare.labels_from(result.decisions)
    if _refuted(labels[removals(bare)[1]], certificate["target"]):
        return later("The certificate is stale: too many of its removals are now labelled as not duplicates.")
    passes = _replay(result, certificate)
    if _lost_a_duplicate(bare, labels, certificate) if passes is None else not passes:
        return later("The certificate is stale: labels that it rested on have changed.")
    return ""


def _refuted(receipts: np.ndarray, target: float) -> bool:
    """Whether the receipts' labels leave too few that could be duplicates."""
    return np.isin(receipts, (NONE, DUPLICATE)).sum() < duplicates_needed(len(receipts), target)


def _replay(result: Result, certificate: Certificate) -> bool | None:
    """Whether the test still gets as far. None if its ladder is in another workspace, or is for another scan.

    It is replayed under the keep rule that it ran with, since another would start a new attempt.
    """
    from reviewer.calibration.certification import certify, has_ladder

    tested, target = result.with_policy(Policy.from_json(certificate["covers"])), certificate["target"]
    with suppress(UnusableRule):  # A rescan dropped that rule's column, and left the removals as they were.
        if certificate["scan"] == result.scan.fingerprint and has_ladder(tested, target):
            return certify(tested, target, queue_size=0).removals >= certificate["removals"]
    return None


def _lost_a_duplicate(bare: Result, labels: np.ndarray, certificate: Certificate) -> bool:
    """Rules are nested, so every duplicate that the test read is among the pairs that the certified rule accepts."""
    log = bare.workspace.log
    issued = next(event.seq for event in log.events(policies.KIND) if event.payload["certificate"] == certificate)
    then = bare.labels_from(labels_at(bare.scan, log, issued))
    return bool(((then == DUPLICATE) & (labels != DUPLICATE) & (bare.policy_verdicts == DUPLICATE)).any())
