"""Certifying thresholds in a workspace: the pilot, then a frozen ladder that the labels climb."""

import json
import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from reviewer.calibration.evidence import suggest
from reviewer.calibration.removals import NEAR, margins, removals, removals_digest, undecided, with_rule
from reviewer.calibration.samples import pilot, seed_of
from reviewer.deciding.policy import Policy
from reviewer.deciding.verdicts import DUPLICATE, NAMES, NONE, passes_guard
from reviewer.errors import ReviewerError
from reviewer.language import joined, later, nlater
from reviewer.results.decisions import Decisions
from reviewer.results.result import Result
from reviewer.scanning.scan import Scan
from reviewer.statistics.certify import SequentialTest, Status
from reviewer.statistics.rules import Removals, Rule, check_target
from reviewer.store.labels import HAND_PICKED
from reviewer.store.log import Entry, Event, Log
from reviewer.store.workspace import Workspace

DEFAULT_TARGET = 0.9
CONFIDENCE = 0.95
NO_CANDIDATES = later(
    "The scan found no candidates besides exact copies. Lower the floor, or turn the semantic stage on."
)

_TARGET, _LADDER = "target", "ladder"

State = Literal["no candidates", "too few labels", "testing", "no threshold reaches this target", "ladder finished"]


@dataclass(frozen=True)
class Certification:
    """Where certifying stands, for one scan, guard setting, keep rule and target."""

    target: float
    state: State
    advice: str
    queue: np.ndarray
    """The pair keys to label next, in order."""
    labels_needed: int = 0
    """A rough count, for the pilot or for the rung under test."""
    in_pilot: bool = False
    policy: Policy | None = None
    """The loosest certified so far."""
    removals: int = 0
    labels_used: int = 0
    attempt: int = 1
    """How many targets, guard settings and keep rules have been tried on this scan, this one included."""

    @property
    def headline(self) -> str:
        if self.policy:
            return claim(self.target, self.removals)
        if self.state == "no threshold reaches this target":
            return later("No threshold reaches {target:.0%} on these labels.", target=self.target)
        return (
            later("There is nothing to certify.")
            if self.state == "no candidates"
            else later("Too few labels to certify anything yet.")
        )


def claim(target: float, count: int) -> str:
    share = f"{target * 100:g}%"
    return later(
        "At least {target} of these {count:,} removals are true duplicates, at {confidence:.0%} confidence.",
        target=share,
        count=count,
        confidence=CONFIDENCE,
    )


def stored_target(log: Log) -> float:
    return event.payload["target"] if (event := log.latest(_TARGET)) else DEFAULT_TARGET


def set_target(log: Log, target: float, who: str = "") -> None:
    check_target(target)
    if target != stored_target(log):
        log.append(Entry(_TARGET, {"target": target}, who))


def certify(result: Result, target: float | None = None, queue_size: int = 60) -> Certification:
    """Replay the test on the labels so far. The ladder is frozen on the first call after the pilot is complete."""
    target = target or stored_target(result.workspace.log)
    drawn = pilot(result)
    if not drawn.size:
        return Certification(target, "no candidates", NO_CANDIDATES, np.empty(0, np.int64))
    ladder, running = _stored_ladder(result, target), (status := result.workspace.scanning.status()) and status.active
    if not ladder and (drawn.missing or running):
        advice = (
            later(
                "Label {missing} more of the {drawn} pairs of the pilot, a random sample. The test follows it.",
                missing=drawn.missing,
                drawn=drawn.size,
            )
            if drawn.missing
            else later("The pilot is complete. The test starts when the scan has finished.")
        )
        waiting = drawn.drawn[result.labels[drawn.drawn] == NONE][:queue_size]
        return Certification(
            target, "too few labels", advice, result.candidates.take(waiting).keys, drawn.missing, True
        )
    return _climb(result, ladder or _freeze(result, target), queue_size)


def apply_certificate(result: Result, certification: Certification, who: str = "") -> Result:
    """Make the certified thresholds the policy, with the certificate on record."""
    if certification.policy is None:
        raise ReviewerError(joined([certification.headline, certification.advice]))
    certified = result.with_policy(certification.policy)
    certificate = {
        "claim": certification.headline,
        "target": certification.target,
        "confidence": CONFIDENCE,
        "removals": certification.removals,
        "labels_used": certification.labels_used,
        "attempt": certification.attempt,
        "covers": covered(certified.policy),
        "scan": result.scan.fingerprint,
        "removals_digest": removals_digest(certified),
        "near_threshold": _near_threshold(certified),
    }
    certified.apply("certified", who, certificate)
    return certified


def covered(policy: Policy) -> dict[str, Any]:
    """The parts of a policy that decide what is removed, as they read back from JSON."""
    stored = json.loads(json.dumps(policy.to_json()))
    return {name: value for name, value in stored.items() if not name.startswith("similar")}


def has_ladder(result: Result, target: float) -> bool:
    return _stored_ladder(result, target) is not None


def _conditions(result: Result, target: float) -> dict[str, Any]:
    rules = covered(result.policy)
    return {"scan": result.scan.fingerprint, "target": target, "guard": rules["guard"], "keep": rules["keep"]}


def _stored_ladder(result: Result, target: float) -> Event | None:
    wanted = _conditions(result, target)
    return next((event for event in result.workspace.log.events(_LADDER) if event.payload["for"] == wanted), None)


def _freeze(result: Result, target: float) -> Event:
    from reviewer.statistics.ladder import build_ladder

    log, conditions, suggested = result.workspace.log, _conditions(result, target), suggest(result, "removal", target)
    bare = _bare(result, bool(suggested.policy and suggested.policy.short_guard))
    pool, labels, drawn = bare.candidates, bare.labels_from(result.decisions), pilot(result, store=True)
    rules = build_ladder(pool.jaccard, pool.cosine, passes_guard(pool, bare.policy), labels, target, _removals(bare))
    attempt = 1 + sum(event.payload["for"]["scan"] == result.scan.fingerprint for event in log.events(_LADDER))
    payload = {
        "for": conditions,
        "attempt": attempt,
        "short_guard": bare.policy.short_guard,
        "seed": seed_of(result.scan.fingerprint, attempt),
        "rules": [[None if math.isinf(value) else value for value in (rule.jaccard, rule.cosine)] for rule in rules],
        "pilot": drawn.drawn[: drawn.labelled].tolist(),
    }
    log.append(Entry(_LADDER, payload, op=f"ladder-{seed_of(conditions)}-{result.scan.fingerprint}"))
    stored = _stored_ladder(result, target)  # Another labeller's, if theirs was first.
    assert stored is not None
    return stored


def _climb(result: Result, ladder: Event, queue_size: int) -> Certification:
    bare, target = _bare(result, ladder.payload["short_guard"]), ladder.payload["for"]["target"]
    progress = _test(bare, json.dumps(ladder.payload)).progress(bare.labels_from(result.decisions), queue_size)
    labels, gained = max(progress.labels_needed, 1), progress.removals_gained
    advice = {
        Status.TOO_FEW_LABELS: nlater(
            "About {n} more label could certify {gained:,} removals.",
            "About {n} more labels could certify {gained:,} removals.",
            labels,
            gained=gained,
        ),
        Status.TESTING: nlater(
            "About {n} more label could certify {gained:,} more. You may stop at any time.",
            "About {n} more labels could certify {gained:,} more. You may stop at any time.",
            labels,
            gained=gained,
        ),
        Status.FINISHED: later("More labels can't certify more at this target."),
        Status.UNREACHABLE: later(
            "Keep the cautious policy, or compare other shingles and models on these labels. A lower target can "
            "be tried, and its certificate will say that it was not the first."
        ),
    }[progress.status]
    rung, base = progress.certified, replace(result.policy, short_guard=bare.policy.short_guard)
    return Certification(
        target,
        progress.status.value,
        advice,
        bare.candidates.take(np.array(progress.queue, np.int64)).keys,
        progress.labels_needed,
        policy=with_rule(base, rung.rule, result.scan.record.settings) if rung else None,
        removals=rung.size if rung else 0,
        labels_used=len(ladder.payload["pilot"]) + progress.labels_used,
        attempt=ladder.payload["attempt"],
    )


def _bare(result: Result, short_guard: bool) -> Result:
    return _undecided(
        result.workspace,
        result.scan,
        Policy(guard=result.policy.guard, short_guard=short_guard, keep=result.policy.keep),
    )


@lru_cache(maxsize=2)
def _undecided(workspace: Workspace, scan: Scan, policy: Policy) -> Result:
    return Result(workspace, scan, policy, Decisions())


@lru_cache(maxsize=2)
def _test(bare: Result, ladder: str) -> SequentialTest:
    """Kept between labels, since it remembers what each rung removes."""
    stored = json.loads(ladder)
    rules = [Rule(*(math.inf if value is None else value for value in rule)) for rule in stored["rules"]]
    return SequentialTest(rules, stored["for"]["target"], stored["seed"], _removals(bare), stored["pilot"])


def _removals(bare: Result) -> Removals:
    return lambda rule: removals(replace(bare, policy=with_rule(bare.policy, rule, bare.scan.record.settings)))


def _near_threshold(result: Result) -> dict[str, int]:
    """How the removals just above the thresholds were labelled: what a new batch is checked against."""
    bare = undecided(result)
    pairs = bare.candidates.take(removals(bare)[1])
    near = [result.decisions.labelled.get(key) for key in pairs.keys[margins(pairs, result.policy) < NEAR].tolist()]
    drawn = [pair for pair in near if pair and pair.latest.queue not in HAND_PICKED]
    return {"labelled": len(drawn), "duplicates": sum(pair.label == NAMES[DUPLICATE] for pair in drawn)}
