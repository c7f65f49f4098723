"""Splits: whole families in train, validation and test."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from reviewer.arrays import table_of, to_arrow
from reviewer.deciding.keep_order import codes, column, sortable
from reviewer.errors import ReviewerError
from reviewer.exporting.manifest import manifest, write_manifest
from reviewer.language import joined, later
from reviewer.reading.names import listed
from reviewer.results.result import Result
from reviewer.results.tables import named
from reviewer.splitting import holdout
from reviewer.splitting.chunks import write_chunks
from reviewer.splitting.families import Families, families
from reviewer.splitting.matches import check_finished, coverage
from reviewer.splitting.plan import SPLITS, TEST, TRAIN, Plan
from reviewer.writing.atomic import atomic_folder
from reviewer.writing.rows import write_rows
from reviewer.writing.tables import write_table

DROPPED, REMOVED = 3, 4
PLACES = (*SPLITS, "dropped", "removed")

_OFF_TARGET = 0.2  # Of the requested share.
_LARGE_FAMILY = 0.1
_LISTED = 3


@dataclass(frozen=True, eq=False, repr=False)
class Splits:
    result: Result
    plan: Plan
    families: Families
    asked: np.ndarray
    """int8[documents]: the split of each row before reposts were resolved."""
    place: np.ndarray
    """int8[documents]: an index into `PLACES`."""

    def mask(self, name: str) -> np.ndarray:
        """bool[documents], in input order: `frame[splits.mask("test")]` is the test set."""
        if name not in PLACES:
            raise ReviewerError(f"A row's place is one of {', '.join(PLACES)}, not {name!r}.")
        return self.place == PLACES.index(name)

    @property
    def reposts(self) -> np.ndarray:
        """The rows that were dropped or moved, because their family lies across the boundary."""
        return np.flatnonzero((self.place != self.asked) & (self.place != REMOVED))

    def repost_table(self, limit: int | None = None) -> pa.Table:
        """Each repost, with the split that it came from and a member of its family that stayed in place."""
        scan, family = self.result.scan, self.families.of
        in_order = np.argsort(scan.ranks)
        rows = in_order[np.isin(in_order, self.reposts)][:limit]
        member = np.zeros(scan.size, np.int64)
        # The last written wins: a row in place, or else the oldest copy, which deduplication removed.
        removed = in_order[self.place[in_order] == REMOVED]
        for members in (
            removed[np.argsort(-self.asked[removed], kind="stable")],
            in_order[(self.place == self.asked)[in_order]],
        ):
            member[family[members]] = members
        others = member[family[rows]]
        own = {"id": scan.ids.take(to_arrow(rows)), "from": named(self.asked[rows], PLACES)}
        other = {"family_of": scan.ids.take(to_arrow(others)), "in": named(self.asked[others], PLACES)}
        return table_of(own | {"now": named(self.place[rows], PLACES)} | other)

    def table(self) -> pa.Table:
        """`id`, `family` and `split` of every row, in an order that the input's doesn't affect."""
        scan = self.result.scan
        table = table_of({"id": scan.ids, "family": self.families.of, "split": named(self.place, PLACES)})
        return table.take(to_arrow(np.argsort(scan.ranks)))

    def summary(self) -> dict[str, Any]:
        counts = np.bincount(self.place, minlength=len(PLACES)).tolist()
        sizes = np.bincount(self.families.of[self.place != REMOVED])
        splits = {SPLITS[split]: self._described(split, sum(counts[:DROPPED])) for split in self.plan.wanted}
        largest = float(sizes.max() / sizes.sum())
        return {
            "splits": splits,
            "rows_split": "all" if self.plan.all_rows else "kept",
            "left_out_as_duplicates": counts[REMOVED],
            "families": int(np.count_nonzero(sizes)),
            "largest_family": {"rows": int(sizes.max()), "share": largest},
            "families_joined_by_exact_search": self.families.joined_by_search,
            "reposts": {
                "families": len(np.unique(self.families.of[self.reposts])),
                "dropped": counts[DROPPED],
                "moved": len(self.reposts) - counts[DROPPED],
            },
            "guarantee": joined([later("No family crosses a split."), coverage(self.result)]),
            "warnings": self._warnings(splits, largest),
            "plan": asdict(self.plan),
        }

    def write(self, folder: str | Path, *, chunk: int | None = None, overwrite: bool = False) -> dict[str, Any]:
        """Write each split in the input's format, and a manifest, which is also returned.

        With `chunk`, also write each split's texts in pieces of at most that many tokens.
        """
        check_finished(self.result)
        record = self.result.scan.record
        masks = {SPLITS[split]: self.place == split for split in self.plan.wanted}
        dropped = {"dropped": self.mask("dropped")} if DROPPED in self.place else {}
        with atomic_folder(Path(folder), overwrite=overwrite, inputs=record.paths) as draft:
            chunks = {} if chunk is None else write_chunks(self.result.scan, masks, chunk, draft)
            write_rows(record.sources, record.options, masks | dropped, draft)
            write_table(self.table(), draft / "families.jsonl")
            if len(self.reposts):
                write_table(self.repost_table(), draft / "reposts.jsonl")
            return write_manifest(draft, self.summary() | chunks | {"deduplication": manifest(self.result)})

    def __repr__(self) -> str:
        return f"<Splits: {', '.join(f'{np.count_nonzero(self.place == s):,} {SPLITS[s]}' for s in self.plan.wanted)}>"

    def _described(self, split: int, total: int) -> dict[str, Any]:
        scan, plan, rows = self.result.scan, self.plan, np.flatnonzero(self.place == split)
        described: dict[str, Any] = {
            "rows": len(rows),
            "tokens": int(scan.by_document(scan.texts.tokens)[rows].sum()),
            "requested": None if plan.named else plan.shares[split],
            "achieved": len(rows) / total,
        }
        if name := plan.by_source:
            sources = codes(column(scan, name).take(to_arrow(rows)))[1]
            holds, more = listed(sources[:_LISTED]), len(sources) - _LISTED
            described |= {
                "holds": later("{holds} and {more:,} more", holds=holds, more=more) if more > 0 else holds,
                "sources": len(sources),
            }
        if name := plan.by_time:
            values = column(scan, name).take(to_arrow(rows))
            times = sortable(values, name)
            ends = [] if np.isnan(times).all() else [np.nanargmin(times), np.nanargmax(times)]
            span, undated = joined((str(values[int(at)]) for at in ends), later(" to ")), int(np.isnan(times).sum())
            described |= {
                "holds": later("{span} ({undated:,} undated)", span=span, undated=undated) if undated else span,
                "undated": undated,
            }
        return described

    def _warnings(self, splits: dict[str, dict[str, Any]], largest: float) -> list[str]:
        unit = later("source") if self.plan.by_source else later("time") if self.plan.by_time else later("family")
        cause = (
            later("rows of one {unit} stay together, and reposts are dropped or moved", unit=unit)
            if len(self.reposts)
            else later("rows of one {unit} stay together", unit=unit)
        )
        warnings = [
            later(
                "The {name} split has {achieved:.1%} of the rows, not {requested:.1%}: {cause}.",
                name=later(name),
                achieved=each["achieved"],
                requested=each["requested"],
                cause=cause,
            )
            for name, each in splits.items()
            if each["requested"] and abs(each["achieved"] / each["requested"] - 1) > _OFF_TARGET
        ]
        if largest > _LARGE_FAMILY:
            warnings.append(
                later(
                    "One family holds {largest:.0%} of the rows, so the splits differ in kind. A template, or a "
                    "stock phrase that many texts contain, can join unrelated rows: look at the similar "
                    "thresholds.",
                    largest=largest,
                )
            )
        return warnings


def split(result: Result, plan: Plan) -> Splits:
    scan = result.scan
    counted = np.ones(scan.size, bool) if plan.all_rows else result.keep
    found = families(result, plan.parent)
    if plan.by_source:
        asked = holdout.by_source(scan, plan.by_source, counted, plan)
    elif plan.by_time:
        asked = holdout.by_time(scan, plan.by_time, found.of, counted, plan)
    else:
        asked = holdout.by_family(scan, found.of, counted, plan)
    place = np.where(counted, _resolved(asked, found.of, counted, plan), REMOVED).astype(np.int8)
    for each in plan.wanted:
        if each not in place:
            raise _empty(SPLITS[each], int(np.count_nonzero(counted & (asked == each))), each in asked)
    return Splits(result, plan, found, asked, place)


def _resolved(asked: np.ndarray, family: np.ndarray, counted: np.ndarray, plan: Plan) -> np.ndarray:
    """Give each family one of the splits that it reaches into."""
    towards_test = plan.reposts == "keep-test"
    # A text is as old as its first copy, even when deduplication kept a later one.
    voting = counted | bool(plan.by_time and not towards_test)
    home = np.full(family.max(initial=-1) + 1, TRAIN if towards_test else TEST, np.int8)
    (np.maximum if towards_test else np.minimum).at(home, family[voting], asked[voting])
    return home[family] if plan.reposts == "move" else np.where(home[family] == asked, asked, DROPPED)


def _empty(name: str, rows: int, before_removal: bool) -> ReviewerError:
    split = later(name)
    if rows:
        return ReviewerError(
            later(
                "The {split} split would be empty: all its {rows:,} rows are in families that another split has. "
                "Choose another rule for --reposts, or move the boundary.",
                split=split,
                rows=rows,
            )
        )
    if before_removal:
        return ReviewerError(
            later(
                "The {split} split would be empty: all its rows are removed as duplicates. Give --all-rows, or move "
                "the boundary.",
                split=split,
            )
        )
    return ReviewerError(
        later(
            "The {split} split would be empty: no row falls in it. Check what you hold out, or move the boundary.",
            split=split,
        )
    )
