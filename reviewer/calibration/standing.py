"""What may be said of a policy's error: nothing, an estimate, or a certificate that still holds."""

from typing import Any, Literal, NamedTuple

from reviewer.deciding.keep_order import UnusableRule
from reviewer.deciding.policy import Policy
from reviewer.language import joined, later
from reviewer.results.result import Result
from reviewer.store import policies


class Standing(NamedTuple):
    kind: Literal["uncalibrated", "estimated", "certified", "stale"]
    message: str
    certificate: dict[str, Any] | None = None


def standing(result: Result) -> Standing:
    if result.policy.thresholds == Policy().thresholds:
        fallback = Standing(
            "uncalibrated", later("This is the cautious default. Its error on this corpus is not known.")
        )
    else:
        fallback = Standing(
            "estimated", later("These thresholds are not certified: their precision is only an estimate.")
        )
    issued = [each.certificate for each in policies.history(result.workspace.log) if each.certificate]
    if not issued:
        return fallback
    from reviewer.calibration.certification import claim, covered
    from reviewer.calibration.removals import removals_digest

    same = [each for each in issued if Policy.from_json(each["covers"]).thresholds == result.policy.thresholds]
    if not same:
        return fallback
    certificate = next((each for each in reversed(same) if each["covers"] == covered(result.policy)), same[-1])
    if certificate["removals_digest"] != removals_digest(result):
        if certificate["scan"] == result.scan.fingerprint:
            cause = later("The certificate is stale: it was given for another keep rule, with other removals.")
        else:
            cause = later("The certificate is stale: it was given for another scan, with other removals.")
        return Standing("stale", joined([cause, later("Check for drift, or certify again.")]), certificate)
    if certificate["scan"] == result.scan.fingerprint and _labels_changed(result, certificate):
        return Standing("stale", later("The certificate is stale: labels that it rested on have changed."), certificate)
    attempts = later(
        "This was attempt {attempt} on this scan, and each attempt has its own {risk:.0%} risk.",
        attempt=certificate["attempt"],
        risk=0.05,
    )
    said = [claim(certificate["target"], certificate["removals"]), attempts if certificate["attempt"] > 1 else ""]
    return Standing("certified", joined(said), certificate)


def _labels_changed(result: Result, certificate: dict[str, Any]) -> bool:
    """The test is replayed under the keep rule that it ran with, since another would start a new attempt."""
    from reviewer.calibration.certification import certify

    tested = result.with_policy(Policy.from_json(certificate["covers"]))
    try:
        replayed = certify(tested, certificate["target"], queue_size=0)
    except UnusableRule:  # A rescan dropped that rule's column, and left the removals as they were.
        return False
    return not replayed.in_pilot and replayed.removals < certificate["removals"]
