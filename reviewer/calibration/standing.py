"""What may be said of a policy's error: nothing, an estimate, or a certificate that still holds."""

from typing import Any, Literal, NamedTuple

from reviewer.deciding.policy import Policy
from reviewer.results.result import Result
from reviewer.store import policies


class Standing(NamedTuple):
    kind: Literal["uncalibrated", "estimated", "certified", "stale"]
    message: str
    certificate: dict[str, Any] | None = None


def standing(result: Result) -> Standing:
    if result.policy.thresholds == Policy().thresholds:
        fallback = Standing("uncalibrated", "This is the cautious default. Its error on this corpus is not known.")
    else:
        fallback = Standing("estimated", "These thresholds are not certified: their precision is only an estimate.")
    issued = [each.certificate for each in policies.history(result.workspace.log) if each.certificate]
    if not issued:
        return fallback
    from reviewer.calibration.certification import certify, covered
    from reviewer.calibration.removals import removals_digest

    same = [each for each in issued if Policy.from_json(each["covers"]).thresholds == result.policy.thresholds]
    if not same:
        return fallback
    certificate = next((each for each in reversed(same) if each["covers"] == covered(result.policy)), same[-1])
    if certificate["removals_digest"] != removals_digest(result):
        cause = "keep rule" if certificate["scan"] == result.scan.fingerprint else "scan"
        message = f"The certificate is stale: it was given for another {cause}, with other removals."
        return Standing("stale", f"{message} Check for drift, or certify again.", certificate)
    if certificate["scan"] == result.scan.fingerprint:
        replayed = certify(result, certificate["target"], queue_size=0)
        if not replayed.in_pilot and replayed.removals < certificate["removals"]:
            return Standing("stale", "The certificate is stale: labels that it rested on have changed.", certificate)
    attempts = f" This was attempt {certificate['attempt']} on this scan, and each attempt has its own 5% risk."
    return Standing("certified", certificate["claim"] + attempts * (certificate["attempt"] > 1), certificate)
