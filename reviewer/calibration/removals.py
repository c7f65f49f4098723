"""What a policy removes before anyone's decisions: the population that certificates and audits speak of."""

import math
from dataclasses import replace

import numpy as np
import xxhash

from reviewer.deciding.policy import Policy
from reviewer.deciding.removal import EXACT
from reviewer.results.decisions import Decisions
from reviewer.results.result import Result
from reviewer.scanning.pairs import Pairs
from reviewer.settings import ScanSettings
from reviewer.statistics.rules import Rule

NEAR = 0.05
"""A pair this close to a duplicate threshold is near it."""

_NO_DECISIONS = Decisions()


def undecided(result: Result) -> Result:
    return result if result.decisions is _NO_DECISIONS else replace(result, decisions=_NO_DECISIONS)


def removals(result: Result) -> tuple[np.ndarray, np.ndarray]:
    """The digest of each removed text, and the candidate that is its receipt. Exact copies are left out."""
    scan, receipts = result.scan, result.receipts
    rows = result.order.rows[receipts.pair[result.order.rows] != EXACT]
    texts, first = np.unique(scan.text_of[rows], return_index=True)
    return scan.texts.digest[texts], receipts.pair[rows[first]].astype(np.int64)


def removals_digest(result: Result) -> str:
    """Changes if any other text is removed, or in favour of another."""
    bare = undecided(result)
    keys, links = removals(bare)
    digest, pairs = bare.scan.texts.digest, bare.candidates
    return xxhash.xxh3_128_hexdigest(np.stack([keys, digest[pairs.a[links]], digest[pairs.b[links]]]).tobytes())


def rule_of(policy: Policy) -> Rule:
    return Rule(policy.jaccard or math.inf, policy.cosine or math.inf)


def with_rule(policy: Policy, rule: Rule, settings: ScanSettings) -> Policy:
    jaccard, cosine = thresholds(rule, settings)
    return replace(policy, jaccard=jaccard, cosine=cosine)


def thresholds(rule: Rule, settings: ScanSettings) -> tuple[float | None, float | None]:
    """No lower than the scan's floors, since labels on candidates say nothing about what lies below."""
    jaccard, cosine = max(rule.jaccard, settings.floor), max(rule.cosine, settings.cosine_floor)
    return jaccard if jaccard <= 1 else None, cosine if cosine <= 1 else None


def margins(pairs: Pairs, policy: Policy) -> np.ndarray:
    """How far each pair is above the duplicate thresholds, by its better score; negative below them."""
    rule = rule_of(policy)
    return np.fmax(pairs.jaccard - rule.jaccard, pairs.cosine - rule.cosine)
