"""Matches: the pairs with the verdict duplicate or similar, both those that the scan found and those it missed."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from reviewer.deciding.policy import Policy, thresholds_in_words
from reviewer.deciding.verdicts import DISTINCT
from reviewer.errors import ReviewerError
from reviewer.language import joined, later
from reviewer.lexical.overlap import shingle_sets
from reviewer.results.result import Result
from reviewer.scanning.scan import Scan
from reviewer.splitting.prefixes import NEVER, Prefixes, prefixes, search

Circles = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Given the matches found so far, a number for each text. Texts with equal numbers need no comparing."""


def missed_matches(result: Result, small: np.ndarray, large: np.ndarray, circles: Circles) -> np.ndarray:
    """int64[2, matches]: lexical matches across circles, of a text in `large` with one in `small` that is no larger.

    Not all of them, but enough that none is left between two of the final circles.
    """
    found = np.empty((2, 0), np.int64)
    jaccard, containment = _lowest(result.policy, "jaccard"), result.policy.similar_containment
    if not jaccard and not containment:
        return found
    texts = _prefixes(result.scan, float(jaccard or NEVER), float(containment or NEVER))
    barred = np.array(sorted(key for key, code in result.decisions.overrides.items() if code == DISTINCT), np.int64)
    while len(large):
        *links, large = search(texts, small, large, circles(*found).astype(np.int32), barred)
        found = np.concatenate([found, links], axis=1)
    return found


def check_finished(result: Result) -> None:
    """A pair that the scan has yet to find could cross a split made now."""
    status = result.workspace.scanning.status()
    if status and status.active:
        raise ReviewerError(
            later("A scan is still running, and may find more pairs that must stay together. Wait for it.")
        )
    if result.scan.record.semantic == "pending":
        raise ReviewerError(
            later(
                "The scan's semantic stage did not finish, so paraphrases could cross a split. Scan again, with "
                "--semantic off if lexical matches are enough."
            )
        )


def coverage(result: Result) -> str:
    """Which pairs count as matches, and how far the search for them is complete."""
    policy, record = result.policy, result.scan.record
    scores = {"Jaccard": _lowest(policy, "jaccard"), later("containment"): policy.similar_containment}
    if reached := thresholds_in_words(scores):
        lexical = later(
            "Covered in full: exact copies, pairs labelled duplicate or similar, and every pair with {reached} "
            "that is not labelled distinct, by an exact search.",
            reached=reached,
        )
    else:
        lexical = later("Covered in full: exact copies, pairs labelled duplicate or similar.")
    cosine, floor = _lowest(policy, "cosine"), record.settings.cosine_floor
    if not cosine:
        semantic = later("Paraphrases and translations are not covered: the policy has no cosine threshold.")
    elif record.semantic == "off":
        semantic = later("Paraphrases and translations are not covered: the semantic stage was off.")
    elif cosine < floor:
        semantic = later(
            "Pairs with cosine ≥ {cosine:.3g} are covered only as far as the semantic stage saw them, which "
            "nominates nothing under {floor:g}.",
            cosine=cosine,
            floor=floor,
        )
    else:
        semantic = later(
            "Pairs with cosine ≥ {cosine:.3g} are covered only as far as the semantic stage saw them.", cosine=cosine
        )
    return joined([lexical, semantic])


def _lowest(policy: Policy, score: str) -> float | None:
    return min(filter(None, (getattr(policy, score), getattr(policy, f"similar_{score}"))), default=None)


@lru_cache(maxsize=1)
def _prefixes(scan: Scan, jaccard: float, containment: float) -> Prefixes:
    texts = scan.match_texts(np.arange(len(scan.texts.digest)))
    return prefixes(shingle_sets(texts, scan.record.settings), jaccard, containment)
