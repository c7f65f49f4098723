"""All the groups of a result, measured, filtered and ranked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewer.arrays import strings, table_of, to_arrow, to_numpy
from reviewer.deciding.groups import ALONE, groups
from reviewer.deciding.keep_order import column
from reviewer.deciding.verdicts import DUPLICATE, SIMILAR
from reviewer.grouping.graphs import farthest
from reviewer.lexical.overlap import overlap
from reviewer.reading.values import as_text
from reviewer.results.result import Result
from reviewer.results.tables import named
from reviewer.scanning.pairs import Pairs, pair_keys
from reviewer.scanning.scan import Scan

SHAPES = ("copies", "close", "chain", "template")
COPIES, CLOSE, CHAIN, TEMPLATE = range(4)
TEMPLATE_TEXTS = 8
"""Fewer texts that differ in one place are as likely to be reposts or versions."""

_SIZES = {"2": 2, "3–4": 3, "5–9": 5, "10–29": 10, "30–99": 30, "100–999": 100, "1k–10k": 1000, "10k+": 10_000}


@dataclass(frozen=True, eq=False)
class Ranking:
    """Its columns have an entry for each group, in an order that the input's does not affect."""

    result: Result
    follows_similar: bool
    links: Pairs
    """The candidates whose verdicts connect."""
    group_of: np.ndarray
    """int[documents]: each one's entry, or `ALONE`."""
    roots: np.ndarray
    """Each group's lowest text number."""

    @cached_property
    def link_group(self) -> np.ndarray:
        return self.group_of_text(self.links.a)

    def group_of_text(self, texts: np.ndarray) -> np.ndarray:
        return self.group_of[self.result.scan.texts.representative[texts]]

    @cached_property
    def size(self) -> np.ndarray:
        return self._count(self.group_of)

    @cached_property
    def texts(self) -> np.ndarray:
        return self._count(self.group_of[self.result.scan.texts.representative])

    @cached_property
    def removed(self) -> np.ndarray:
        return self._count(self.group_of[self.result.receipts.removed])

    @cached_property
    def density(self) -> np.ndarray:
        """The share of the pairs of different texts that are linked."""
        possible = self.texts * (self.texts - 1) / 2
        return np.where(possible > 0, self._count(self.link_group) / possible.clip(1), 1.0)

    @cached_property
    def pivoted(self) -> np.ndarray:
        """Whether members were compared with a pivot only, which lowers density and adds a hop."""
        return self._count(self.group_of_text(np.flatnonzero(self.result.scan.texts.pivot))) > 0

    @cached_property
    def confirmed(self) -> np.ndarray:
        return self._count(self.group_of_text(np.unique(self.result.decisions.confirmed))) == self.texts

    @cached_property
    def ends(self) -> np.ndarray:
        """int[3, groups]: the two texts that are farthest apart, and the hops between them."""
        links = self.links
        return farthest(len(self.result.scan.texts.digest), links.a, links.b, 1 - links.jaccard, self.roots)

    @property
    def hops(self) -> np.ndarray:
        return self.ends[2]

    @cached_property
    def end_jaccard(self) -> np.ndarray:
        """Of the two ends, compared directly."""
        a, b, hops = self.ends
        at = self.result.index_of(pair_keys(a, b))
        jaccard, unscored = np.append(self.result.candidates.jaccard, 1.0)[at], (at < 0) & (hops > 0)
        jaccard[unscored] = direct_jaccard(self.result.scan, a[unscored], b[unscored])
        return jaccard

    @cached_property
    def shape(self) -> np.ndarray:
        """Codes of `SHAPES`. Differences add up along a chain, but a template's members are all about as far apart."""
        links = self._count(self.link_group).clip(1)
        apart = 1 - self.links.jaccard
        usual, squared, both_differ = (
            self._count(self.link_group, each) / links for each in (apart, apart**2, self.links.containment < 1)
        )
        level = squared - usual**2 <= (usual / 3) ** 2
        near = (self.hops <= 2) | self.pivoted
        template = (self.texts >= TEMPLATE_TEXTS) & near & level & (both_differ >= 0.8) & (self.end_jaccard >= 0.3)
        return np.select([self.texts == 1, template, self.hops > 1 + self.pivoted], [COPIES, TEMPLATE, CHAIN], CLOSE)

    @cached_property
    def first_rows(self) -> np.ndarray:
        """Each group's first document in keep order, which is kept and gives the group its name."""
        rows = self.result.order.rows
        first = np.full(len(self.roots) + 1, len(rows))
        np.minimum.at(first, self.group_of[rows], np.arange(len(rows)))
        return rows[first[:-1]]

    def ranked(self, by: str = "size", among: np.ndarray | None = None) -> np.ndarray:
        """The groups, or those that a mask picks, the most in need of a look first."""
        key = {
            "size": -self.size,
            "hops": -self.hops,
            "end_jaccard": self.end_jaccard,
            "density": self.density,
            "removed": -self.removed,
        }[by]
        order = np.lexsort((self.end_jaccard, -self.size, key))
        return order if among is None else order[among[order]]

    def with_value(self, name: str, values: Sequence[str]) -> np.ndarray:
        """bool[groups]: whether a member has one of the values in a column."""
        found = pc.is_in(as_text(column(self.result.scan, name)), strings(values))
        return self._count(self.group_of[to_numpy(found)]) > 0

    def with_words(self, words: str) -> np.ndarray:
        """bool[groups]: whether a member's id or text holds the words, in any letter case."""
        return self._count(self.group_of[_holding(self.result.scan, words)]) > 0

    def size_counts(self) -> dict[str, tuple[int, int]]:
        """How many groups, and documents in them, fall in each band of sizes, up to the largest."""
        band = np.searchsorted(list(_SIZES.values()), self.size, "right") - 1
        counts = zip(np.bincount(band).tolist(), np.bincount(band, self.size).astype(int).tolist(), strict=True)
        return dict(zip(_SIZES, counts, strict=False))

    def table(self, chosen: np.ndarray) -> pa.Table:
        scan = self.result.scan
        ends = (scan.ids.take(to_arrow(scan.texts.representative[texts[chosen]])) for texts in self.ends[:2])
        measures = ("size", "texts", "removed", "hops", "end_jaccard", "density", "pivoted", "confirmed")
        return table_of(
            {"kept_id": scan.ids.take(to_arrow(self.first_rows[chosen])), "shape": named(self.shape[chosen], SHAPES)}
            | {name: getattr(self, name)[chosen] for name in measures}
            | dict(zip(("end_a", "end_b"), ends, strict=True))
        )

    def _count(self, entries: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(entries + 1, weights, minlength=len(self.roots) + 1)[1:]


@lru_cache(maxsize=2)
def ranking(result: Result, follows_similar: bool = False) -> Ranking:
    """The groups, or with `follows_similar` the wider sets that similar verdicts connect too."""
    links = result.candidates.take(result.verdicts >= lowest_verdict(follows_similar))
    lowest = groups(result.scan.text_of, links.a, links.b)
    is_root = np.bincount(lowest + 1, minlength=1)[1:] > 0
    group_of = np.append(np.cumsum(is_root) - 1, ALONE)[lowest]
    return Ranking(result, follows_similar, links, group_of, np.flatnonzero(is_root))


def lowest_verdict(follows_similar: bool) -> int:
    """The lowest that connects."""
    return SIMILAR if follows_similar else DUPLICATE


def direct_jaccard(scan: Scan, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Of any pairs of texts, candidates or not."""
    if not len(a):
        return np.empty(0)
    numbers, local = np.unique(np.concatenate([a, b]), return_inverse=True)
    return overlap(scan.match_texts(numbers), local[: len(a)], local[len(a) :], scan.record.settings)[0]


@lru_cache(maxsize=1)
def _holding(scan: Scan, words: str) -> np.ndarray:
    in_id, in_text = (pc.match_substring(each, words, ignore_case=True) for each in (as_text(scan.ids), scan.originals))
    return to_numpy(pc.or_(in_id, in_text))
