"""What an export would remove, before anything is written."""

from typing import Any

import numpy as np

from reviewer.exporting.shares import group_sizes, nearly_gone, row_tokens, shares, source_column
from reviewer.results.result import Result


def preview(result: Result, source: str | None = None) -> dict[str, Any]:
    scan, keep = result.scan, result.keep
    source, tokens = source or source_column(scan), row_tokens(scan)
    return {
        "rows": _removed(scan.size, int(keep.sum())),
        "tokens": _removed(int(tokens.sum()), int(tokens[keep].sum())),
        "source_column": source,
        "shares": shares(scan, {"before": np.ones(scan.size, bool), "after": keep}, source),
        "group_sizes": group_sizes(result.groups),
        "warnings": nearly_gone(scan, keep, source),
    }


def _removed(before: int, after: int) -> dict[str, float]:
    return {"before": before, "after": after, "removed": before - after, "share": (before - after) / max(before, 1)}
