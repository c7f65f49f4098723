"""The result: what a policy and people's decisions make of a scan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from reviewer.arrays import positions
from reviewer.deciding.keep_order import KeepOrder, keep_order
from reviewer.deciding.policy import KeepRule, Policy
from reviewer.deciding.removal import EXACT, Receipts, remove
from reviewer.deciding.verdicts import DISTINCT, DUPLICATE, NONE, SIMILAR, verdicts
from reviewer.errors import ReviewerError
from reviewer.results import tables
from reviewer.results.blind_spots import BlindSpot, below_floors, blind_spots
from reviewer.results.decisions import Decisions, find_decisions
from reviewer.scanning.pairs import Pairs, join
from reviewer.scanning.scan import Scan
from reviewer.store import policies
from reviewer.store.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

    from reviewer.ablation.experiment import Experiment
    from reviewer.exporting.explanation import Explanation
    from reviewer.splitting.audit import SplitAudit
    from reviewer.splitting.plan import Plan
    from reviewer.splitting.splits import Splits


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A snapshot. Nothing in it scans again, so trying another policy takes moments."""

    workspace: Workspace
    scan: Scan
    policy: Policy
    decisions: Decisions

    @classmethod
    def of(cls, workspace: Workspace) -> "Result":
        """The latest scan, under the policy in force and every decision so far."""
        scan = workspace.scan()
        if scan is None:
            raise ReviewerError(
                f"There is no scan in {workspace.path}. Run `reviewer scan FILE`, or name another folder with -w."
            )
        return cls(workspace, scan, policies.current(workspace.log).policy, find_decisions(scan, workspace.log))

    def with_policy(self, policy: Policy | None = None, **changes: Any) -> "Result":
        """The same scan and decisions under another policy, such as `with_policy(jaccard=0.8)`. Stores nothing."""
        return replace(self, policy=replace(policy or self.policy, **changes))

    def apply(self, reason: str = "set by hand", who: str = "", certificate: dict[str, Any] | None = None) -> None:
        """Make this result's policy the workspace's."""
        _ = self.order  # A keep rule that names a missing column is refused here, before it is stored.
        applied = policies.Applied(self.policy, reason, who, "", self.scan.record.settings, certificate)
        self.workspace.log.append(policies.entry(applied))
        policies.write_file(self.workspace.log, self.workspace.path / "policy.json")

    def adopt(self, saved: policies.Applied, who: str = "") -> "Result":
        """Apply a policy that was saved elsewhere. Its certificate holds only if it removes the same texts here."""
        adopted = self.with_policy(saved.policy)
        adopted.apply(saved.reason, who, saved.certificate)
        return adopted

    def pairs(self, with_text: bool = False) -> "pd.DataFrame":
        """The candidates. An exact copy appears once, with its representative."""
        return tables.pairs_table(self, with_text).to_pandas()

    def removed(self) -> "pd.DataFrame":
        """A receipt for each removed document."""
        return tables.receipts_table(self).to_pandas()

    def kept(self) -> "pd.DataFrame":
        """The id, text and other columns of the kept documents."""
        return tables.documents_table(self.scan, np.flatnonzero(self.keep)).to_pandas()

    def preview(self, source: str | None = None) -> dict[str, Any]:
        """The rows and tokens that an export removes, and the shares before and after. `source` names a column."""
        from reviewer.exporting.preview import preview

        return preview(self, source)

    def export(
        self, folder: str | Path, *, annotate: bool = False, source: str | None = None, overwrite: bool = False
    ) -> dict[str, Any]:
        """Write the kept rows in the input's format, the receipts, a report and a manifest, which is also returned.

        With `annotate`, every row is written instead, with the columns `group`, `verdict` and `kept_id`.
        """
        from reviewer.exporting.export import export

        return export(self, Path(folder), annotate=annotate, source=source, overwrite=overwrite)

    def explain(self, id: object) -> "Explanation":
        """Why the row with this id is removed or kept."""
        from reviewer.exporting.explanation import explain, find_row

        return explain(self, find_row(self.scan, id))

    def families(self, parent: str | None = None) -> np.ndarray:
        """int32[documents], in input order: each one's family, for folds of your own."""
        from reviewer.splitting.families import families

        return families(self, parent).of

    def split(self, plan: "Plan | None" = None, **changes: Any) -> "Splits":
        """Whole families in train, validation and test, such as `split(ratios=(80, 10, 10), parent="origin")`."""
        from reviewer.splitting.plan import Plan
        from reviewer.splitting.splits import split

        return split(self, replace(plan or Plan(), **changes))

    def audit_split(self, column: str, *, train: Sequence[str] = (), test: Sequence[str] = ()) -> "SplitAudit":
        """What crosses the split that a column gives. Values that are not named are guessed."""
        from reviewer.splitting.audit import audit_split

        return audit_split(self, column, train, test)

    def experiment(self, budget: int | None = None, *, seed: int = 0, source: str | None = None) -> "Experiment":
        """Three arms at one token budget: no deduplication, exact only, and exact plus near."""
        from reviewer.ablation.experiment import experiment

        return experiment(self, budget, seed, source)

    def blind_spots(self) -> list[BlindSpot]:
        return [*below_floors(self.scan, self.policy), *blind_spots(self.scan)]

    def summary(self) -> dict[str, Any]:
        """The funnel, from documents to removals."""
        scan, removed = self.scan, self.receipts.removed
        counts = np.bincount(self.verdicts, minlength=3).tolist()
        empty = int(np.count_nonzero(scan.text_of < 0))
        return {
            "documents": scan.size,
            "empty": empty,
            "exact_copies": scan.size - empty - len(scan.texts.digest),
            "candidates": self.candidates.size,
            "verdicts": {
                "duplicate": counts[DUPLICATE],
                "similar": counts[SIMILAR],
                "distinct": counts[DISTINCT],
            },
            "removed": self.rows_removed,
            "removed_exact": int(np.count_nonzero(removed & (self.receipts.pair == EXACT))),
            "kept": scan.size - self.rows_removed,
            "semantic": scan.record.semantic,
            "blind_spots": [spot._asdict() for spot in self.blind_spots()],
        }

    def __repr__(self) -> str:
        return "<Result: {documents:,} documents, {candidates:,} candidates, {removed:,} removed>".format(
            **self.summary()
        )

    @property
    def keep(self) -> np.ndarray:
        """bool[documents], in input order: `frame[result.keep]` is the deduplicated frame."""
        return ~self.receipts.removed

    @cached_property
    def rows_removed(self) -> int:
        return int(np.count_nonzero(self.receipts.removed))

    @cached_property
    def order(self) -> KeepOrder:
        return _order(self.scan, self.policy.keep, self.decisions.pinned, self.decisions.held)

    @cached_property
    def pool(self) -> Pairs:
        """The candidates that no person chose: the scan's, then any that the keep rule needs."""
        return _pool(self.scan, self.policy.keep, self.decisions.pinned, tuple(self.decisions.taken_out.tolist()))

    @cached_property
    def candidates(self) -> Pairs:
        """The pool, then the pairs outside it that people have decided on."""
        keys = np.array(sorted(self.decisions.overrides), np.int64)
        outside = keys[self._index_in(self.pool, keys) < 0]
        return join([self.pool, _scored(self.scan, tuple(outside.tolist()))]) if len(outside) else self.pool

    def index_of(self, keys: np.ndarray) -> np.ndarray:
        """Each pair key's position among the candidates, or -1."""
        return self._index_in(self.candidates, keys)

    def is_candidate(self, key: int) -> bool:
        return bool(self.index_of(np.array([key]))[0] >= 0)

    @cached_property
    def labels(self) -> np.ndarray:
        """int8[candidates]: each one's label, or `NONE`."""
        return self.labels_from(self.decisions)

    def labels_from(self, decisions: Decisions) -> np.ndarray:
        return self._written(np.full(self.candidates.size, NONE, np.int8), decisions.labels())

    @cached_property
    def policy_verdicts(self) -> np.ndarray:
        """int8[candidates]: what the policy says, before people's decisions."""
        return verdicts(self.candidates, self.policy)

    @cached_property
    def verdicts(self) -> np.ndarray:
        """int8[candidates]."""
        final = self._written(self.policy_verdicts.copy(), self.decisions.overrides)
        if len(out := self.decisions.taken_out):
            final[(np.isin(self.candidates.a, out) | np.isin(self.candidates.b, out)) & (final == DUPLICATE)] = SIMILAR
        return self._written(final, self.decisions.rejoined)

    @cached_property
    def receipts(self) -> Receipts:
        return remove(
            self.scan.text_of,
            self.candidates,
            self.verdicts == DUPLICATE,
            self.order,
            self.policy.keep.copies,
        )

    @cached_property
    def groups(self) -> np.ndarray:
        """int32[documents]: each one's group, or -1 if it has no duplicate."""
        from reviewer.deciding.groups import groups

        links = self.verdicts == DUPLICATE
        return groups(self.scan.text_of, self.candidates.a[links], self.candidates.b[links])

    def _index_in(self, pairs: Pairs, keys: np.ndarray) -> np.ndarray:
        at, scanned = positions(self.scan.pair_keys, keys), self.scan.pairs.size
        later = pairs.take(slice(scanned, None)).keys
        order = np.argsort(later)
        return np.where(at >= 0, at, np.append(order + scanned, -1)[positions(later[order], keys)])

    def _written(self, column: np.ndarray, values: dict[int, int]) -> np.ndarray:
        at = self.index_of(np.fromiter(values, np.int64))
        column[at[at >= 0]] = np.fromiter(values.values(), np.int8)[at >= 0]
        return column


# What follows is costly and rarely changes, so results share it while labels come in and thresholds move.


@lru_cache(maxsize=3)
def _order(scan: Scan, rule: KeepRule, pinned: tuple[int, ...], held: tuple[int, ...]) -> KeepOrder:
    return keep_order(scan, rule, np.array(pinned, np.int64), np.array(held, np.int64))


@lru_cache(maxsize=3)
def _pool(scan: Scan, rule: KeepRule, pinned: tuple[int, ...], taken_out: tuple[int, ...]) -> Pairs:
    if not scan.texts.pivot.any() or (replace(rule, copies=1) == KeepRule() and not pinned and not taken_out):
        return scan.pairs
    from reviewer.deciding.leaders import leader_pairs

    return join([scan.pairs, leader_pairs(scan, _order(scan, rule, pinned, ()), np.array(taken_out))])


@lru_cache(maxsize=2)
def _scored(scan: Scan, keys: tuple[int, ...]) -> Pairs:
    return scan.score(np.array(keys, np.int64))
