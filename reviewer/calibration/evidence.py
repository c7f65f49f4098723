"""What the labels say about a policy: agreement, precision and recall, and thresholds that they suggest."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from reviewer.calibration.removals import rule_of, thresholds, with_rule
from reviewer.calibration.samples import random_sample
from reviewer.deciding.policy import Policy
from reviewer.deciding.verdicts import DUPLICATE, NONE, SKIPPED, passes_guard, reaches_duplicate, verdicts
from reviewer.language import later, nlater
from reviewer.results.result import Result
from reviewer.statistics.estimates import Estimate, curve, estimate
from reviewer.text.tokens import LANGUAGES

Preset = Literal["removal", "screening"]

LENGTH_BANDS = {
    later("under 20 tokens"): 20,
    later("20 to 99 tokens"): 100,
    later("100 to 999 tokens"): 1000,
    later("1,000 tokens or more"): np.inf,
}

SCREENING_RECALL = 0.95

_SAMPLE_TO_SUGGEST = 50


class Suggestion(NamedTuple):
    policy: Policy | None
    basis: str


class GuardEffect(NamedTuple):
    """Labelled pairs that reach a duplicate threshold, and that the guards stop."""

    saved: int
    cost: int


def judged(result: Result) -> np.ndarray:
    """The candidates with a label other than a skip."""
    return np.flatnonzero((result.labels != NONE) & (result.labels != SKIPPED))


def confusion(result: Result) -> np.ndarray:
    """int[label, verdict], counting the policy's own verdicts on every labelled candidate."""
    rows = judged(result)
    return np.bincount(result.labels[rows] * 3 + result.policy_verdicts[rows], minlength=9).reshape(3, 3)


def disagreements(result: Result) -> np.ndarray:
    """Candidates whose label and verdict differ: wrong removals first, then missed duplicates."""
    rows = judged(result)
    labels, said = result.labels[rows], result.policy_verdicts[rows]
    gravity = 4 * (said == DUPLICATE) + 2 * (labels == DUPLICATE) + np.abs(labels - said)
    order = np.argsort(-gravity, kind="stable")
    return rows[order][(labels != said)[order]]


def guard_effect(result: Result) -> GuardEffect:
    """If both guards are off, what the guard on numbers and negations would do."""
    policy = result.policy if result.policy.short_guard else replace(result.policy, guard=True)
    rows = judged(result)
    pairs = result.candidates.take(rows)
    stopped = result.labels[rows][reaches_duplicate(pairs, policy) & ~passes_guard(pairs, policy)]
    return GuardEffect(int(np.count_nonzero(stopped != DUPLICATE)), int(np.count_nonzero(stopped == DUPLICATE)))


def overall(result: Result) -> Estimate:
    """Precision and recall of the duplicate verdicts among the candidates, from the random sample."""
    return estimate(_accepted(result), random_sample(result))


def trade_off(result: Result, score: Literal["jaccard", "cosine"], cuts: np.ndarray) -> list[Estimate]:
    """As one threshold moves and the other stays."""
    pairs, policy = result.scan.pairs, result.policy
    return curve(
        pairs.jaccard, pairs.cosine, passes_guard(pairs, policy), random_sample(result), rule_of(policy), score, cuts
    )


def breakdown(result: Result) -> dict[str, tuple[int, Estimate]]:
    """Candidates and estimates by language, and by the shorter text's length."""
    texts, pairs, sample = result.scan.texts, result.scan.pairs, random_sample(result)
    first, second = texts.language[pairs.a], texts.language[pairs.b]
    band = np.digitize(np.minimum(texts.tokens[pairs.a], texts.tokens[pairs.b]), list(LENGTH_BANDS.values()))
    subsets = {name: (first == code) & (second == code) for code, name in enumerate(LANGUAGES)}
    subsets[later("two languages")] = first != second
    subsets |= {name: band == code for code, name in enumerate(LENGTH_BANDS)}
    accepted = _accepted(result)
    return {name: (int(rows.sum()), estimate(accepted, sample, rows)) for name, rows in subsets.items() if rows.any()}


def suggest(result: Result, preset: Preset, target: float) -> Suggestion:
    """Estimated thresholds: for `removal` the target is a precision, and for `screening` a recall."""
    from reviewer.statistics.suggest import precision_first, recall_first, similar_rule

    settings, pairs, sample = result.scan.record.settings, result.scan.pairs, random_sample(result)
    sampled = int(np.count_nonzero(sample.labels != NONE))
    if sampled >= min(_SAMPLE_TO_SUGGEST, pairs.size):
        labels, weights, basis = (
            sample.labels,
            sample.weights(),
            nlater("{n} label drawn at random", "{n} labels drawn at random", sampled),
        )
    else:
        labels, weights = result.labels[: pairs.size], None
        basis = nlater(
            "{n} label that is not a random sample",
            "{n} labels that are not a random sample",
            int(np.count_nonzero(labels != NONE)),
        )
    if preset == "screening":
        choose, bases = recall_first, [replace(result.policy, guard=False, short_guard=False)]
    else:  # The guard on short texts stays only where the target can be met for more pairs with it.
        choose, bases = precision_first, [replace(result.policy, short_guard=on) for on in (False, True)]
    found = [
        with_rule(base, rule, settings)
        for base in bases
        if pairs.size
        and (rule := choose(pairs.jaccard, pairs.cosine, passes_guard(pairs, base), labels, target, weights))
    ]
    if not found:
        return Suggestion(None, basis)
    policy = max(found, key=lambda each: int(np.count_nonzero(verdicts(pairs, each) == DUPLICATE)))
    if similar := similar_rule(pairs.jaccard, pairs.cosine, labels, rule_of(policy), weights):
        # Leaving a score unused would let close pairs cross a split on the word of a few labels.
        jaccard, cosine = thresholds(similar, settings)
        policy = replace(
            policy, similar_jaccard=jaccard or policy.similar_jaccard, similar_cosine=cosine or policy.similar_cosine
        )
    return Suggestion(policy, basis)


def _accepted(result: Result) -> np.ndarray:
    return result.policy_verdicts[: result.scan.pairs.size] == DUPLICATE
