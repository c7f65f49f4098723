"""Removal. A~B and B~C do not make C a copy of A: a row goes only if it duplicates a row that stays."""

from typing import NamedTuple

import numpy as np

from reviewer.compiling import kernel
from reviewer.deciding.keep_order import KeepOrder
from reviewer.scanning.pairs import Pairs

KEPT = EXACT = -1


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
    links = np.flatnonzero(duplicate)
    closeness = pairs.jaccard[links] + np.nan_to_num(pairs.cosine[links]) / 1000
    a, b = pairs.a[links], pairs.b[links]
    contested = np.bincount(text_of + 1, minlength=len(text_of) + 1) > 1  # Most rows have no copy and no link.
    contested[a + 1] = contested[b + 1] = True
    order = order._replace(rows=order.rows[contested[text_of + 1][order.rows]])
    kept_row, link = _remove(text_of.astype(np.int32), a, b, closeness, order, copies)
    return Receipts(kept_row, np.append(links, EXACT).astype(np.int32)[link])


@kernel
def _remove(
    text_of: np.ndarray, a: np.ndarray, b: np.ndarray, closeness: np.ndarray, order: KeepOrder, copies: int
) -> tuple[np.ndarray, np.ndarray]:
    rows, scope, protected = order
    texts = len(text_of)  # At most.
    bounds, links = links_of_each(a, b, texts)
    # For each text, the closest kept document so far. An entry counts only in the scope that wrote it.
    keeper, via, written = np.empty(texts, np.int32), np.empty(texts, np.int32), np.full(texts, -1, np.int32)
    kept_row, receipt = np.full(len(text_of), KEPT, np.int32), np.full(len(text_of), EXACT, np.int32)
    spared = np.zeros(len(text_of), np.int32)
    for row in rows:
        text = text_of[row]
        if written[text] == scope[row]:
            spared[keeper[text]] += 1
            if not protected[row]:
                if spared[keeper[text]] >= copies:
                    kept_row[row], receipt[row] = keeper[text], via[text]
                continue
            if via[text] == EXACT:
                continue
            spared[row] = spared[keeper[text]]
        keeper[text], via[text], written[text] = row, EXACT, scope[row]
        for link in links[bounds[text] : bounds[text + 1]]:
            other = a[link] + b[link] - text
            if written[other] != scope[row] or (via[other] != EXACT and closeness[link] > closeness[via[other]]):
                keeper[other], via[other], written[other] = row, link, scope[row]
    return kept_row, receipt


@kernel
def links_of_each(a: np.ndarray, b: np.ndarray, texts: int) -> tuple[np.ndarray, np.ndarray]:
    """`(bounds, links)`: text `t` is an end of the links `links[bounds[t] : bounds[t + 1]]`."""
    bounds = np.zeros(texts + 2, np.int64)
    for link in range(len(a)):
        bounds[a[link] + 2] += 1
        bounds[b[link] + 2] += 1
    for text in range(texts):
        bounds[text + 2] += bounds[text + 1]
    links = np.empty(2 * len(a), np.int32)
    for link in range(len(a)):
        for text in (a[link], b[link]):
            links[bounds[text + 1]] = link
            bounds[text + 1] += 1
    return bounds, links
