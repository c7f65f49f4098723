"""What another keep rule would change."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from reviewer.arrays import table_of, to_arrow
from reviewer.calibration.standing import standing
from reviewer.deciding.keep_order import UnusableRule, check_rule
from reviewer.deciding.policy import KeepRule
from reviewer.language import later
from reviewer.results.result import Result
from reviewer.results.tables import named

STALE = later(
    "The certificate was given for the present keep rule. This one removes other texts, so it would go stale."
)


@dataclass(frozen=True, eq=False)
class KeepChange:
    before: Result
    after: Result

    @classmethod
    def to(cls, rule: KeepRule, result: Result) -> "KeepChange":
        """Stores nothing. A rule that does not fit the data is refused."""
        check_rule(result.scan, rule, result.policy.keep)
        return cls(result, result if rule == result.policy.keep else result.with_policy(keep=rule))

    @cached_property
    def rows(self) -> np.ndarray:
        """Those whose fate changes, with each newly kept row before those that now go in its favour."""
        if unusable(self.before):
            return np.empty(0, np.int64)
        scan, now = self.after.scan, self.after.receipts
        rows = np.flatnonzero(now.removed != self.before.receipts.removed)
        keepers = np.where(now.removed[rows], now.kept_row[rows], rows)
        return rows[np.lexsort((scan.ranks[rows], now.removed[rows], scan.ranks[keepers]))]

    def summary(self) -> dict[str, int | bool | None]:
        """Nothing is compared with a stored rule that the scan does not fit."""
        removed = self.after.receipts.removed
        if unusable(self.before):
            unknown = dict.fromkeys(("removed_before", "newly_removed", "newly_kept"))
            return {"removed": self.after.rows_removed, "certificate_goes_stale": False} | unknown
        certified = [standing(each).kind == "certified" for each in (self.before, self.after)]
        return {
            "removed": self.after.rows_removed,
            "removed_before": self.before.rows_removed,
            "newly_removed": int(removed[self.rows].sum()),
            "newly_kept": int((~removed[self.rows]).sum()),
            "certificate_goes_stale": certified == [True, False],
        }

    def table(self, rows: np.ndarray) -> pa.Table:
        scan, now = self.after.scan, self.after.receipts
        return table_of(
            {
                "id": scan.ids.take(to_arrow(rows)),
                "becomes": named(now.removed[rows], ("kept", "removed")),
                "kept_id": scan.ids.take(pa.array(now.kept_row[rows], mask=~now.removed[rows])),
            }
        )

    def apply(self, who: str = "") -> None:
        self.after.apply("a new keep rule", who)


def unusable(result: Result) -> str | None:
    """Why the result's keep rule can't be used, as after a scan of data without its column."""
    try:
        _ = result.order
    except UnusableRule as error:
        return str(error)
    return None
