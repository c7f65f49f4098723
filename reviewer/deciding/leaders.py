"""Pairs that a keep rule needs and the scan had no reason to score.

Members of an oversized bucket were compared only with its pivot, the longest. Under another rule, or a pin,
another member is kept, and the rest may go only if they directly duplicate that one.
"""

import numpy as np
from scipy import sparse

from reviewer.arrays import positions, sorted_set
from reviewer.deciding.keep_order import KeepOrder
from reviewer.scanning.pairs import Channel, Pairs, pair_keys
from reviewer.scanning.scan import Scan

_TIGHT = 0.9


def leader_pairs(scan: Scan, order: KeepOrder) -> Pairs:
    """Around each pivot, the first document of each scope paired with the others in that scope."""
    # The loose circle may be led by a page that only shares a template, so the tight one has its own leader.
    keys = sorted_set(np.concatenate([_led(scan, order, level) for level in (0, _TIGHT)]))
    keys = keys[positions(scan.pair_keys, keys) < 0]
    scored = scan.score(keys, Channel.minhash)
    return scored.take(scored.jaccard >= scan.record.settings.floor)


def _led(scan: Scan, order: KeepOrder, level: float) -> np.ndarray:
    close, pivot = scan.pairs.take(scan.pairs.jaccard >= level), scan.texts.pivot
    centres = np.concatenate([close.a, close.b, np.arange(len(pivot))])
    members = np.concatenate([close.b, close.a, np.arange(len(pivot))])
    circles = _incidence(centres[pivot[centres]], members[pivot[centres]], (len(pivot), len(pivot)))
    texts = scan.text_of[order.rows]
    turns = circles @ _incidence(texts, np.arange(len(texts)), (len(pivot), len(texts)))
    turns.sort_indices()
    circle, turn = turns.tocoo().coords
    starts = (np.diff(circle, prepend=-1) != 0) | (np.diff(order.scope[order.rows[turn]], prepend=-1) != 0)
    leaders, followers = texts[turn[starts]][np.cumsum(starts) - 1], texts[turn]
    return pair_keys(leaders, followers)[leaders != followers]


def _incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape)
