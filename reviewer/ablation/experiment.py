"""An experiment: the three arms, what tells them apart, and their files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from reviewer.ablation.arms import ARMS, MEANINGS, ROLES, STAYED, WENT, Arm, build_arms
from reviewer.arrays import table_of, to_arrow
from reviewer.exporting.manifest import manifest, write_manifest
from reviewer.exporting.pages import render
from reviewer.exporting.report import sample_diffs, sample_rows
from reviewer.exporting.shares import group_sizes, nearly_gone, row_tokens, share_name, shares, source_column
from reviewer.language import joined, later, nlater
from reviewer.results.result import Result
from reviewer.results.tables import named
from reviewer.writing.atomic import atomic_folder
from reviewer.writing.rows import write_rows
from reviewer.writing.tables import write_table


@dataclass(frozen=True, eq=False, repr=False)
class Experiment:
    result: Result
    arms: dict[str, Arm]
    budget: int
    seed: int
    source: str | None

    def mask(self, arm: str) -> np.ndarray:
        """bool[documents], in input order, for the arm `none`, `exact` or `near`."""
        return self.arms[arm].chosen

    def changes(self, arm: str) -> pa.Table:
        """How an arm differs from the one without deduplication: `id`, `role`, `kept_id` and `tokens`."""
        scan, (_, role, kept_row) = self.result.scan, self.arms[arm]
        rows = np.flatnonzero(role > STAYED)
        rows = rows[np.lexsort((scan.ranks[rows], role[rows]))]
        kept_ids = scan.ids.take(pa.array(kept_row[rows], mask=role[rows] != WENT))
        columns = {"id": scan.ids.take(to_arrow(rows)), "role": named(role[rows], ROLES), "kept_id": kept_ids}
        return table_of(columns | {"tokens": row_tokens(scan)[rows]})

    def removed_by_near_alone(self) -> np.ndarray:
        """The rows of the exact arm that the strongest arm removes."""
        return np.flatnonzero(self.mask("exact") & self.result.receipts.removed)

    def summary(self) -> dict[str, Any]:
        scan, masks = self.result.scan, {name: arm.chosen for name, arm in self.arms.items()}
        arms, mix = {name: self._described(arm) for name, arm in self.arms.items()}, shares(scan, masks, self.source)
        return {
            "budget": self.budget,
            "seed": self.seed,
            "pool": {"rows": scan.size, "tokens": int(row_tokens(scan).sum())},
            "arms": arms,
            "source_column": self.source,
            "shares": mix,
            "removed_by_near_alone": len(self.removed_by_near_alone()),
            "if_training_gets_worse": self._checklist(arms["near"], mix),
            "warnings": self._warnings(arms),
        }

    def write(self, folder: str | Path, *, overwrite: bool = False) -> dict[str, Any]:
        """Write the arms in the input's format, their changes, a report and a manifest, which is also returned."""
        result, record = self.result, self.result.scan.record
        with atomic_folder(Path(folder), overwrite=overwrite, inputs=record.paths) as draft:
            write_rows(record.sources, record.options, {name: self.mask(name) for name in ARMS}, draft)
            for name in ("exact", "near"):
                write_table(self.changes(name), draft / f"changes-{name}.jsonl")
            content = self.summary() | {"deduplication": manifest(result)}
            samples = sample_diffs(result, sample_rows(result, self.removed_by_near_alone()))
            page = render(
                "ablation.html", m=content, policy=result.policy, samples=samples, titles=ARMS, meanings=MEANINGS
            )
            (draft / "report.html").write_text(page, encoding="utf-8")
            return write_manifest(draft, content)

    def __repr__(self) -> str:
        return f"<Experiment: {len(self.arms)} arms of {self.budget:,} tokens>"

    def _described(self, arm: Arm) -> dict[str, Any]:
        tokens = row_tokens(self.result.scan)
        rows, totals = (np.bincount(arm.role, each, len(ROLES)).astype(int).tolist() for each in (None, tokens))
        return {
            "rows": int(arm.chosen.sum()),
            "tokens": int(tokens[arm.chosen].sum()),
            "roles": {name: {"rows": rows[at], "tokens": totals[at]} for at, name in enumerate(ROLES) if at},
            "group_sizes": group_sizes(np.where(arm.chosen, self.result.groups, -1)),
        }

    def _checklist(self, near: dict[str, Any], mix: dict[str, list[dict[str, Any]]]) -> list[dict[str, str]]:
        """Where to look, in order, with what this experiment shows there."""
        roles, budget = near["roles"], max(self.budget, 1)
        kept, refill = roles["kept"]["rows"] + roles["stand-in"]["rows"], roles["refill"]
        displaced, went, share = roles["displaced"]["rows"], roles["went"]["rows"], refill["tokens"] / budget
        shifts = [
            (each["near"]["share"] - each["none"]["share"], share_name(kind, each["value"]))
            for kind, values in mix.items()
            for each in values
        ]
        shift, where = min(shifts, default=(0.0, ""))
        fell = (
            later("The {where} falls most, by {points:.2g} points of token share.", where=where, points=-100 * shift)
            if shift < 0
            else later("No share falls.")
        )
        steps = {
            later("Representatives"): nlater(
                "In the strongest arm {n:,} row stands for {went:,} that went. Check that they are the better "
                "copies. The rule is: {rule}",
                "In the strongest arm {n:,} rows stand for {went:,} that went. Check that they are the better "
                "copies. The rule is: {rule}",
                kept,
                went=went,
                rule=self.result.policy.keep.describe(),
            ),
            later("Coverage"): joined(
                [
                    fell,
                    nlater("{n:,} row no longer fits.", "{n:,} rows no longer fit.", displaced) if displaced else "",
                    later(
                        "Read what that arm alone removes: if the differences matter to your task, the policy is too "
                        "loose."
                    ),
                ]
            ),
            later("Refill"): nlater(
                "{n:,} new row is {share:.1%} of its budget. If they are worse than the copies that they "
                "replace, the loss comes from them and not from deduplication.",
                "{n:,} new rows are {share:.1%} of its budget. If they are worse than the copies that they "
                "replace, the loss comes from them and not from deduplication.",
                refill["rows"],
                share=share,
            ),
        }
        return [{"step": step, "finding": finding} for step, finding in steps.items()]

    def _warnings(self, arms: dict[str, dict[str, Any]]) -> list[str]:
        warnings = nearly_gone(self.result.scan, self.result.keep, self.source)
        warnings += [
            later(
                "The arm {name} is {short:,} tokens short: no row that is left would fit uncut.",
                name=name,
                short=self.budget - arm["tokens"],
            )
            for name, arm in arms.items()
            if arm["tokens"] < 0.99 * self.budget
        ]
        return warnings + [
            later(
                "The arms {weaker} and {stronger} hold the same rows, so there is nothing to compare between them.",
                weaker=weaker,
                stronger=stronger,
            )
            for weaker, stronger in (("none", "exact"), ("exact", "near"))
            if np.array_equal(self.mask(weaker), self.mask(stronger))
        ]


def experiment(result: Result, budget: int | None = None, seed: int = 0, source: str | None = None) -> Experiment:
    return Experiment(result, *build_arms(result, budget, seed), seed, source or source_column(result.scan))
