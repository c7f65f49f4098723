"""Auditing a split that the data already has.

A leak rate means little alone: in a corpus of short paraphrases most rows have a match anywhere. The background
rate asks of each train row what is asked of a test row, against the same train set less that one row.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy.stats import binomtest

from reviewer.arrays import table_of, to_arrow
from reviewer.deciding.verdicts import DUPLICATE, NONE, SIMILAR, verdicts
from reviewer.exporting.manifest import manifest, write_manifest
from reviewer.language import joined, later
from reviewer.results.result import Result
from reviewer.results.tables import exact_pairs, named, score_columns
from reviewer.scanning.pairs import Pairs, join, pair_keys
from reviewer.splitting.matches import check_finished, coverage, missed_matches
from reviewer.splitting.sides import Sides, sides
from reviewer.writing.atomic import atomic_folder
from reviewer.writing.rows import write_rows
from reviewer.writing.tables import write_table

EXACT = DUPLICATE + 1
LEVELS = ("none", "similar", "duplicate", "exact")
"""How close a match is, by code. The middle two are the verdicts."""


class Matches(NamedTuple):
    """Some rows, each with the closest match that was found for it on another side."""

    rows: np.ndarray
    partners: np.ndarray
    level: np.ndarray
    pairs: Pairs


@dataclass(frozen=True, eq=False, repr=False)
class SplitAudit:
    result: Result
    sides: Sides
    leaked: Matches
    """Test rows with a match in train."""
    leaking: Matches
    """Train rows with a match in test."""
    background: Matches
    """Train rows with a match among the other train rows."""

    def summary(self) -> dict[str, Any]:
        test, background = _rates(self.leaked, self.sides.test), _rates(self.background, self.sides.train)
        return {
            "column": self.sides.column,
            "train_values": list(self.sides.train_values),
            "test": test,
            "background": background,
            "by_value": {value: _rates(self.leaked, rows) for value, rows in self.sides.held_out.items()},
            "train_rows_to_drop": len(self.leaking.rows),
            "rows_on_neither_side": int(np.count_nonzero(~self.sides.train & ~self.sides.test)),
            "finding": _finding(test, background),
            "coverage": coverage(self.result),
        }

    def table(self, matches: Matches | None = None, partner: str = "train_id") -> pa.Table:
        """The test rows with a match in train: `id`, `train_id`, `match` and the scores."""
        rows, partners, level, pairs = matches or self.leaked
        ids = {"id": self.result.scan.ids.take(to_arrow(rows)), partner: self.result.scan.ids.take(to_arrow(partners))}
        return table_of(ids | {"match": named(level, LEVELS)} | score_columns(pairs))

    def queue(self) -> np.ndarray:
        """The keys of the unlabelled pairs behind the test rows' matches, the closest first."""
        pairs = self.leaked.pairs.take(self.leaked.level < EXACT)
        keys, first = np.unique(pairs.keys, return_index=True)
        keys = keys[np.argsort(-pairs.jaccard[first], kind="stable")]
        return keys[~np.isin(keys, list(self.result.decisions.labelled))]

    def write(self, folder: str | Path, *, overwrite: bool = False) -> dict[str, Any]:
        """Write train without the rows that match a test row, and every other row as it is. Returns the manifest."""
        record, train = self.result.scan.record, self.sides.train.copy()
        train[self.leaking.rows] = False
        masks = {"train": train} | _by_file_name(self.sides.held_out)
        if (neither := ~self.sides.train & ~self.sides.test).any():
            masks["unassigned"] = neither
        with atomic_folder(Path(folder), overwrite=overwrite, inputs=record.paths) as draft:
            write_rows(record.sources, record.options, masks, draft)
            write_table(self.table(), draft / "matches.jsonl")
            write_table(self.table(self.leaking, "test_id"), draft / "dropped.jsonl")
            return write_manifest(draft, self.summary() | {"deduplication": manifest(self.result)})

    def __repr__(self) -> str:
        return f"<SplitAudit: {len(self.leaked.rows):,} of {self.sides.test.sum():,} test rows have a match in train>"


def audit_split(result: Result, column: str, train: Sequence[str] = (), test: Sequence[str] = ()) -> SplitAudit:
    """Every row counts, whether or not deduplication would remove it."""
    check_finished(result)
    given = sides(result.scan, column, train, test)
    across = _links(result, given.test, given.train)
    return SplitAudit(
        result,
        given,
        _closest(result, across, given.test, given.train),
        _closest(result, across, given.train, given.test),
        _closest(result, _links(result, given.train, given.train), given.train, given.train),
    )


def _links(result: Result, left: np.ndarray, right: np.ndarray) -> tuple[Pairs, np.ndarray]:
    """Matches and their verdicts: the scan's, and enough more that each row with a match on the other side has one."""
    scan, known = result.scan, result.verdicts >= SIMILAR
    counts = [np.bincount(scan.text_of[rows] + 1, minlength=len(scan.copies) + 1)[1:] for rows in (left, right)]
    on_left, on_right = counts[0] > 0, counts[1] > 0
    copied = on_left & (counts[1] > (left is right))
    scanned = found = np.stack([result.candidates.a[known], result.candidates.b[known]])

    def circles(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Texts that have their match need no comparing with each other."""
        a, b = np.append(found[0], a), np.append(found[1], b)
        across, settled = on_left[a] & on_right[b] | on_right[a] & on_left[b], copied.copy()
        settled[a[across]] = settled[b[across]] = True
        return np.where(settled, len(settled), np.arange(len(settled)))

    for small, large in [(on_left, on_right), (on_right, on_left)][: 1 if left is right else 2]:
        missed = missed_matches(result, np.flatnonzero(small), np.flatnonzero(large), circles)
        found = np.concatenate([found, missed], axis=1)
    more = scan.score(np.unique(pair_keys(*found[:, scanned.shape[1] :])))
    return join([result.candidates.take(known), more]), np.append(result.verdicts[known], verdicts(more, result.policy))


def _closest(result: Result, links: tuple[Pairs, np.ndarray], own: np.ndarray, other: np.ndarray) -> Matches:
    scan, (pairs, verdict) = result.scan, links
    in_order = np.argsort(scan.ranks)
    in_order = in_order[scan.text_of[in_order] >= 0]
    rows, offered = in_order[own[in_order]], in_order[other[in_order]]
    first, last = np.full((2, len(scan.copies)), NONE)
    first[scan.text_of[offered[::-1]]], last[scan.text_of[offered]] = offered[::-1], offered
    near, far, link = np.append(pairs.a, pairs.b), np.append(pairs.b, pairs.a), np.tile(np.arange(pairs.size), 2)
    usable = np.flatnonzero(first[far] != NONE)
    usable = usable[np.lexsort((pairs.jaccard[link[usable]], verdict[link[usable]]))]
    best, partner = np.full((2, len(scan.copies)), NONE)
    best[near[usable]], partner[near[usable]] = link[usable], first[far[usable]]  # The last written is the closest.
    texts = scan.text_of[rows]
    copy = np.where(first[texts] == rows, last[texts], first[texts])
    exact = (copy != NONE) & (copy != rows)
    chosen, matched = np.where(exact, -1, best[texts]), exact | (best[texts] != NONE)
    evidence = join([pairs, exact_pairs(scan, np.zeros(1, np.int32))]).take(chosen[matched])
    level = np.append(verdict, EXACT)[chosen[matched]]
    return Matches(rows[matched], np.where(exact, copy, partner[texts])[matched], level, evidence)


def _rates(matches: Matches, rows: np.ndarray) -> dict[str, Any]:
    total, counts = int(rows.sum()), np.bincount(matches.level[rows[matches.rows]], minlength=len(LEVELS)).tolist()
    interval = binomtest(sum(counts), total).proportion_ci(method="wilson")
    rate = {"rate": sum(counts) / total, "low": float(interval.low), "high": float(interval.high)}
    return {"rows": total, "matched": sum(counts)} | rate | dict(zip(LEVELS[1:], counts[1:], strict=True))


def _finding(test: dict[str, Any], background: dict[str, Any]) -> str:
    if not test["matched"]:
        meaning = later("Nothing that the audit covers crosses this split.")
    elif test["low"] > background["high"]:
        meaning = later(
            "The test rows are closer to train than train is to itself: more leaks than a random split would."
        )
    elif test["high"] < background["low"]:
        meaning = later("That is less than a random split of these rows would leak.")
    else:
        meaning = later("That is about what a random split of these rows would leak.")
    usual = background["rate"]
    rates = later(
        "{matched:,} of {rows:,} test rows ({rate:.1%}) have a match in train, against {usual:.1%} of train rows "
        "in the rest of train.",
        matched=test["matched"],
        rows=test["rows"],
        rate=test["rate"],
        usual=usual,
    )
    return joined([rates, meaning])


def _by_file_name(held_out: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Each value's rows under a stem made from the value, which is safe on any file system."""
    taken, masks = {"train", "unassigned", "matches", "dropped", "manifest"}, {}
    for value, rows in held_out.items():
        stem = re.sub(r"\W+", "_", re.sub(r"(\.[a-z]\w*)+$", "", value.lower())).strip("_")[:40] or "test"
        while stem in taken:
            stem += "_"
        taken.add(stem)
        masks[stem] = rows
    return masks
