"""Matches: places where an item may be. One that reaches its threshold is a hit."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

KINDS = ("verbatim", "with_answer", "partial", "paraphrase", "translation")
VERBATIM, WITH_ANSWER, PARTIAL, PARAPHRASE, TRANSLATION = range(5)
ITEM_BITS = 24
FLOOR = 0.3
"""The lowest score that is kept."""
WINDOWS = 16
"""How many documents each item keeps for the transformer, of each semantic kind."""


class Matches(NamedTuple):
    item: np.ndarray
    row: np.ndarray
    """The document's position among those that were searched."""
    start: np.ndarray
    end: np.ndarray
    """In the original text: bytes while a batch is searched, and characters once its excerpt is saved."""
    score: np.ndarray
    kind: np.ndarray
    digest: np.ndarray
    """Of the document. It breaks ties, so that the order of rows decides nothing."""
    excerpt: np.ndarray
    """The row of its excerpt, or -1."""

    @property
    def size(self) -> int:
        return len(self.item)

    def take(self, which: np.ndarray) -> "Matches":
        return Matches(*(column[which] for column in self))


_TYPES = (np.int64, np.int64, np.int64, np.int64, np.float64, np.uint8, np.uint64, np.int64)
NO_MATCHES = Matches(*(np.empty(0, each) for each in _TYPES))


def new_matches(
    item: np.ndarray, row: np.ndarray, span: np.ndarray, score: np.ndarray, kind: np.ndarray, digests: np.ndarray
) -> Matches:
    """`span` has the shape [2, matches], and `digests` has one for each match."""
    columns = item, row, span[0], span[1], score.astype(np.float64).round(4), kind, digests, np.full(len(item), -1)
    return Matches(*(column.astype(each) for column, each in zip(columns, _TYPES, strict=True)))


def joined(parts: Iterable[Matches]) -> Matches:
    return Matches(*map(np.concatenate, zip(NO_MATCHES, *parts, strict=True)))


def ranks(matches: Matches, groups: np.ndarray) -> np.ndarray:
    """Each match's place in its group, from 0 for the best."""
    order = np.lexsort((matches.row, matches.start, matches.digest, -matches.score, groups))
    places = np.empty(matches.size, np.int64)
    places[order] = np.arange(matches.size) - np.searchsorted(groups[order], groups[order])
    return places


def pair_keys(matches: Matches) -> np.ndarray:
    """One number for each pair of a document and an item."""
    return matches.row << ITEM_BITS | matches.item


def best_windows_of(windows: Matches) -> Matches:
    """For each item and kind: one window of a document, in the best `WINDOWS` documents."""
    windows = windows.take(ranks(windows, pair_keys(windows) * len(KINDS) + windows.kind) == 0)
    return windows.take(ranks(windows, windows.item * len(KINDS) + windows.kind) < WINDOWS)
