"""Pairs that a keep rule needs and the scan had no reason to score.

Members of an oversized bucket were compared only with its pivot, the longest. Under another rule, or a pin,
another member is kept, and the rest may go only if they directly duplicate that one.
"""

import numpy as np
from scipy import sparse

from reviewer.arrays import positions, sorted_set
from reviewer.deciding.keep_order import KeepOrder
from reviewer.scanning.pairs import Channel, Pairs, join, pair_keys
from reviewer.scanning.scan import Scan

_LOOSE, _TIGHT = (0, 0.7), 0.9
_ROUNDS = 4


def leader_pairs(scan: Scan, order: KeepOrder, taken_out: np.ndarray) -> Pairs:
    """Around each pivot, the first document of each scope paired with the others in that scope.

    A loose circle may be led by a page that only shares a template, so tighter ones have their own leaders.
    Those in the tightest that their leader turns out not to duplicate get the next leader.
    """
    rows = order.rows[~np.isin(scan.text_of[order.rows], taken_out)]
    texts, scopes = scan.text_of[rows], order.scope[rows]
    wanted = []
    for level in _LOOSE:
        circle, turn = _circles(scan, scan.pairs.jaccard >= level, texts)
        wanted.append(_with_leaders(circle, scopes[turn], texts[turn]))
    circle, turn = _circles(scan, _tight(scan.pairs), texts)
    known = scan.pairs.take(slice(0, 0))
    for _ in range(_ROUNDS):
        keys = _with_leaders(circle, scopes[turn], texts[turn])
        known = _extended(scan, known, np.concatenate([keys, *wanted]))
        settled = np.sort(np.concatenate([pairs.keys[_tight(pairs)] for pairs in (scan.pairs, known)]))
        left = (positions(settled, keys) < 0) & (keys != pair_keys(texts[turn], texts[turn]))
        circle, turn, wanted = circle[left], turn[left], []
        if not len(turn):
            break
    return known.take(known.jaccard >= scan.record.settings.floor)


def _tight(pairs: Pairs) -> np.ndarray:
    return (pairs.jaccard >= _TIGHT) & (pairs.guard == 0)


def _circles(scan: Scan, close: np.ndarray, texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pivot's number beside the places in `texts` of itself and all that are close to it, in order."""
    a, b, pivot = scan.pairs.a[close], scan.pairs.b[close], scan.texts.pivot
    centres, members = np.concatenate([a, b, np.arange(len(pivot))]), np.concatenate([b, a, np.arange(len(pivot))])
    circles = _incidence(centres[pivot[centres]], members[pivot[centres]], (len(pivot), len(pivot)))
    turns = circles @ _incidence(texts, np.arange(len(texts)), (len(pivot), len(texts)))
    turns.sort_indices()
    return turns.tocoo().coords


def _with_leaders(circle: np.ndarray, scope: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """The pair key of each text and the first of its circle and scope."""
    starts = (np.diff(circle, prepend=-1) != 0) | (np.diff(scope, prepend=-1) != 0)
    return pair_keys(texts[starts][np.cumsum(starts) - 1], texts)


def _extended(scan: Scan, known: Pairs, keys: np.ndarray) -> Pairs:
    """`known`, and the scores of those keys that neither it nor the scan has."""
    keys = sorted_set(keys[keys >> 32 != keys & 0xFFFFFFFF])
    keys = keys[(positions(scan.pair_keys, keys) < 0) & (positions(np.sort(known.keys), keys) < 0)]
    channel = Channel.imported if scan.record.engine_file else Channel.minhash
    return join([known, scan.score(keys, channel)]) if len(keys) else known


def _incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape)
