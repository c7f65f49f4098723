"""Verdicts: what a policy says of each pair."""

import numpy as np

from reviewer.deciding.policy import Policy
from reviewer.scanning.pairs import Channel, Pairs
from reviewer.text.guard import NEGATION_CHANGED, NUMBER_REPLACED, SHORT_TEXT_EDITED

NONE, DISTINCT, SIMILAR, DUPLICATE, SKIPPED = range(-1, 4)
NAMES = ("distinct", "similar", "duplicate", "skip")
"""By code. Verdicts and labels share the first three."""


def verdicts(pairs: Pairs, policy: Policy) -> np.ndarray:
    """int8[pairs]."""
    close = reaches_duplicate(pairs, policy)
    similar = (
        close
        | _reaches(pairs.jaccard, policy.similar_jaccard)
        | _reaches(pairs.cosine, policy.similar_cosine)
        | _reaches(pairs.containment, policy.similar_containment)
    )
    exact = pairs.channels == Channel.exact
    return (similar | exact).astype(np.int8) + ((close & passes_guard(pairs, policy)) | exact)


def reaches_duplicate(pairs: Pairs, policy: Policy) -> np.ndarray:
    return _reaches(pairs.jaccard, policy.jaccard) | _reaches(pairs.cosine, policy.cosine)


def passes_guard(pairs: Pairs, policy: Policy) -> np.ndarray:
    return pairs.guard & counted_findings(policy) == 0


def counted_findings(policy: Policy) -> int:
    return (NUMBER_REPLACED | NEGATION_CHANGED) * policy.guard | SHORT_TEXT_EDITED * policy.short_guard


def _reaches(scores: np.ndarray, threshold: float | None) -> np.ndarray:
    return scores >= (np.inf if threshold is None else threshold)
