"""The three arms.

The pool is shuffled once, and the arm without deduplication takes rows in that order until the budget is spent.
The other arms go through the same order, but a kept row stands where the first of its copies stood, and the copies
are passed over. The tokens that this frees are refilled with the rows that come next. No row is repeated or cut.
"""

from typing import NamedTuple

import numpy as np

from reviewer.deciding.removal import KEPT, Receipts, remove
from reviewer.errors import ReviewerError
from reviewer.exporting.shares import row_tokens
from reviewer.language import later
from reviewer.results.result import Result
from reviewer.splitting.drawing import fill, row_keys, shuffled

ARMS = {"none": later("No deduplication"), "exact": later("Exact only"), "near": later("Exact plus near")}
ROLES = ("outside", "stayed", "kept", "stand-in", "refill", "went", "displaced")
OUTSIDE, STAYED, KEPT_COPY, STAND_IN, REFILL, WENT, DISPLACED = range(len(ROLES))
MEANINGS = {
    "stayed": later("In the first arm too, and stands for none of its rows"),
    "kept": later("In the first arm too, and stands for copies that went"),
    "stand-in": later("Not in the first arm, but the kept copy of a row that went"),
    "refill": later("New rows that fill the freed budget"),
    "went": later("Rows of the first arm that were removed as copies"),
    "displaced": later("Rows of the first arm that no longer fit, though they are no copies"),
}


class Arm(NamedTuple):
    chosen: np.ndarray
    """bool[documents]."""
    role: np.ndarray
    """int8[documents]: an index into `ROLES`, which compare the arm with the one without deduplication."""
    kept_row: np.ndarray
    """int32[documents]: as in the receipts of this arm's deduplication of the whole pool."""


def build_arms(result: Result, budget: int | None, seed: int) -> tuple[dict[str, Arm], int]:
    """The arms and their budget, which by default is the most that all of them can fill."""
    scan, tokens = result.scan, row_tokens(result.scan)
    nothing = np.full(scan.size, KEPT, np.int32)
    exact = remove(
        scan.text_of, result.candidates, np.zeros(result.candidates.size, bool), result.order, result.policy.keep.copies
    )
    receipts = {"none": Receipts(nothing, nothing), "exact": exact, "near": result.receipts}
    budget = _checked(budget, min(int(tokens[~each.removed].sum()) for each in receipts.values()))
    order = shuffled(row_keys(scan), seed)
    first = np.zeros(scan.size, bool)
    first[order] = fill(tokens[order], budget)
    order = order[np.argsort(~first[order], kind="stable")]
    arms = {}
    for name, each in receipts.items():
        chosen = _drawn(order, each, tokens, budget)
        arms[name] = Arm(chosen, _roles(first, chosen, each), each.kept_row)
    return arms, budget


def _checked(budget: int | None, most: int) -> int:
    if budget is not None and (not isinstance(budget, int | np.integer) or not 0 < budget <= most):
        raise ReviewerError(
            later(
                "The budget must be from 1 to {most:,} tokens, not {budget!r}: that is all that the deduplicated "
                "pool holds, and no row is repeated to fill an arm. Lower it, or scan a larger pool.",
                most=most,
                budget=budget,
            )
        )
    return most if budget is None else int(budget)


def _drawn(order: np.ndarray, receipts: Receipts, tokens: np.ndarray, budget: int) -> np.ndarray:
    standing = np.where(receipts.removed[order], receipts.kept_row[order], order)
    turn = np.full(len(order), len(order))
    np.minimum.at(turn, standing, np.arange(len(order)))
    queue = standing[turn[standing] == np.arange(len(order))]
    chosen = np.zeros(len(order), bool)
    chosen[queue] = fill(tokens[queue], budget)
    return chosen


def _roles(first: np.ndarray, chosen: np.ndarray, receipts: Receipts) -> np.ndarray:
    went, stands = first & receipts.removed, np.zeros(len(first), bool)
    stands[receipts.kept_row[went]] = True
    cases = {
        WENT: went,
        DISPLACED: first & ~chosen,
        KEPT_COPY: first & stands,
        STAYED: first,
        STAND_IN: chosen & stands,
        REFILL: chosen,
    }
    return np.select(list(cases.values()), list(cases), OUTSIDE).astype(np.int8)
