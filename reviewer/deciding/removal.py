"""Removal. A~B and B~C do not make C a copy of A: a row goes only if it duplicates a row that stays."""

from typing import NamedTuple

import numpy as np

from reviewer.compiling import kernel
from reviewer.deciding.keep_order import KeepOrder
from reviewer.scanning.pairs import Pairs

KEPT = EXACT = -1

_ALONE, _END = -2, -1  # In place of a list of links: a text with one document, and a text with several.


class Receipts(NamedTuple):
    kept_row: np.ndarray
    """int32[documents]: the kept document that this one directly duplicates, or `KEPT`."""
    pair: np.ndarray
    """int32[documents]: the candidate that joins the two, or `EXACT`."""

    @property
    def removed(self) -> np.ndarray:
        return self.kept_row != KEPT


def remove(text_of: np.ndarray, pairs: Pairs, duplicate: np.ndarray, order: KeepOrder, copies: int = 1) -> Receipts:
    """Keep each document in turn, unless it duplicates one already kept; the closest of those is its receipt.

    The first `copies - 1` duplicates of each kept document are spared. Protected ones count among them.
    """
    text_of = np.asarray(text_of, np.int32)
    first, chains = _chains(text_of, pairs.a, pairs.b, np.flatnonzero(duplicate))
    turns = _turns(text_of, order, first)
    return Receipts(*_remove(turns, chains, pairs.jaccard, pairs.cosine, order.protected, copies))


# Keep order jumps all over memory, and the time goes in waiting for it. So what is read together is stored
# together, and most reads are made beforehand, in loops without branches that can wait for many at once.


@kernel
def _chains(text_of: np.ndarray, a: np.ndarray, b: np.ndarray, links: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each text's links as a list: its first entry, and int32[entries, 3] of the next entry, other end and link."""
    first = np.full(len(text_of), _ALONE - 1, np.int32)  # There are at most as many texts as documents.
    for text in text_of:
        if text >= 0:
            first[text] += first[text] < _END
    chains, entry = np.empty((2 * len(links), 3), np.int32), 0
    for link in links:
        for text, other in ((a[link], b[link]), (b[link], a[link])):
            chains[entry, 0], chains[entry, 1], chains[entry, 2] = first[text], other, link
            first[text], entry = entry, entry + 1
    return first, chains


@kernel
def _turns(text_of: np.ndarray, order: KeepOrder, first: np.ndarray) -> np.ndarray:
    """int32[n, 4]: the row, text, first entry and scope of each document that has a copy or a link, in keep order."""
    turns, count = np.empty((len(order.rows), 4), np.int32), 0
    for row in order.rows:
        text = text_of[row]
        turns[count, 0], turns[count, 1], turns[count, 2] = row, text, first[text]
        count += first[text] != _ALONE
    for turn in range(count):
        turns[turn, 3] = order.scope[turns[turn, 0]]
    return turns[:count]


@kernel
def _remove(
    turns: np.ndarray, chains: np.ndarray, jaccard: np.ndarray, cosine: np.ndarray, protected: np.ndarray, copies: int
) -> tuple[np.ndarray, np.ndarray]:
    size = len(protected)
    # For each text: the closest kept document so far, the link to it, and the scope in which those two count.
    closest = np.full((size, 3), -1, np.int32)
    kept_row, receipt, spared = np.full(size, KEPT, np.int32), np.full(size, EXACT, np.int32), np.zeros(size, np.int32)
    for turn in range(len(turns)):
        row, text, entry, scope = turns[turn, 0], turns[turn, 1], turns[turn, 2], turns[turn, 3]
        if closest[text, 2] == scope:
            keeper, via = closest[text, 0], closest[text, 1]
            spared[keeper] += 1
            if not protected[row]:
                if spared[keeper] >= copies:
                    kept_row[row], receipt[row] = keeper, via
                continue
            if via == EXACT:
                continue
            spared[row] = spared[keeper]
        closest[text, 0], closest[text, 1], closest[text, 2] = row, EXACT, scope
        while entry >= 0:
            entry, other, link = chains[entry, 0], chains[entry, 1], chains[entry, 2]
            via = closest[other, 1]
            if closest[other, 2] != scope or (
                via != EXACT and _closeness(jaccard[link], cosine[link]) > _closeness(jaccard[via], cosine[via])
            ):
                closest[other, 0], closest[other, 1], closest[other, 2] = row, link, scope
    return kept_row, receipt


@kernel
def _closeness(jaccard: float, cosine: float) -> float:
    return jaccard if np.isnan(cosine) else jaccard + cosine / 1000
