"""What a choice of rows does to the mix of sources, languages and lengths."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from reviewer.deciding.keep_order import codes, column
from reviewer.language import later, nlater
from reviewer.scanning.scan import Scan
from reviewer.text.tokens import LANGUAGES

NEARLY_GONE = 0.2
"""A value that keeps no more than this share of its rows, or of its tokens, gets a warning."""

_SOURCE_NAMES = ("source", "src", "dataset", "subset", "domain", "site", "origin", "crawl", "来源", "file")
_LENGTHS = (1, 10, 30, 100, 300, 1_000, 3_000, 10_000)
_SHOWN, _WARNED = 12, 5
_BLANK = later("(blank)")
_KINDS = {"source": later("source"), "language": later("language"), "length": later("length")}


def source_column(scan: Scan) -> str | None:
    """The column whose name says that it holds the source."""
    names = {name.rpartition(".")[2].lower(): name for name in reversed(scan.columns.column_names)}
    return next((names[name] for name in _SOURCE_NAMES if name in names), None)


def row_tokens(scan: Scan) -> np.ndarray:
    return scan.by_document(scan.texts.tokens).astype(np.int64)


def shares(scan: Scan, masks: Mapping[str, np.ndarray], source: str | None) -> dict[str, list[dict[str, Any]]]:
    """By source, language and length: each `value`, with its `rows`, `tokens` and `share` of tokens in each mask.

    Of many values, the largest in the first mask are listed, and the rest are added up.
    """
    tables = {}
    for kind, (code, values) in _kinds(scan, source).items():
        rows, tokens = _counts(scan, code, len(values), masks)
        order = np.arange(len(values)) if kind == "length" else np.argsort(-tokens[0], kind="stable")
        order = order[rows[:, order].any(axis=0)]
        parts = [(values[at] or _BLANK, [at]) for at in order[:_SHOWN]]
        parts += [(later("({count:,} more)", count=len(order) - _SHOWN), order[_SHOWN:])] * (len(order) > _SHOWN)
        totals = np.maximum(tokens.sum(axis=1), 1)
        tables[kind] = [
            {"value": value}
            | {
                name: {"rows": int(r[at].sum()), "tokens": int(t[at].sum()), "share": float(t[at].sum() / total)}
                for name, r, t, total in zip(masks, rows, tokens, totals, strict=True)
            }
            for value, at in parts
        ]
    return tables


def nearly_gone(scan: Scan, keep: np.ndarray, source: str | None) -> list[str]:
    """Warnings, the largest losses of each kind first."""
    warnings = []
    for kind, (code, values) in _kinds(scan, source).items():
        rows, tokens = _counts(scan, code, len(values), {"before": np.ones(scan.size, bool), "after": keep})
        gone = np.flatnonzero(np.any([(was > 0) & (left <= NEARLY_GONE * was) for was, left in (rows, tokens)], axis=0))
        gone = gone[np.argsort((rows[1] - rows[0])[gone], kind="stable")]
        warnings += [_wiped_out(share_name(kind, values[at]), rows[:, at], tokens[:, at]) for at in gone[:_WARNED]]
        if (more := len(gone) - _WARNED) > 0:
            warnings.append(
                nlater(
                    "So is {n:,} more value of {kind}.",
                    "So are {n:,} more values of {kind}.",
                    more,
                    kind=_KINDS[kind],
                )
            )
    return warnings


def share_name(kind: str, value: str) -> str:
    """Such as "source web"."""
    return later("{kind} {value}", kind=_KINDS[kind], value=(value[:60] if len(value) > 60 else value) or _BLANK)


def _wiped_out(name: str, rows: np.ndarray, tokens: np.ndarray) -> str:
    (rows_before, rows_after), (tokens_before, tokens_after) = rows, tokens
    keeps = later(
        "it keeps {rows_after:,} of {rows_before:,} rows, and {tokens_after:,} of {tokens_before:,} tokens",
        rows_after=rows_after,
        rows_before=rows_before,
        tokens_after=tokens_after,
        tokens_before=tokens_before,
    )
    return (
        later("The {name} is nearly wiped out: {keeps}.", name=name, keeps=keeps)
        if rows_after
        else later("The {name} is wiped out: {keeps}.", name=name, keeps=keeps)
    )


def group_sizes(groups: np.ndarray) -> list[dict[str, Any]]:
    """How many groups have 2 rows, 3 to 4, 5 to 9 and so on, and how many rows those hold."""
    sizes, edges = np.bincount(groups[groups >= 0]), (2, 3, 5, 10, 100, 1_000, 10_000)
    bins = np.searchsorted(edges, sizes, "right")
    return [
        {"size": name, "groups": int(np.count_nonzero(bins == at)), "rows": int(sizes[bins == at].sum())}
        for at, name in enumerate(_ranges(edges), 1)
        if at <= bins.max(initial=0)
    ]


@lru_cache(maxsize=2)
def _kinds(scan: Scan, source: str | None) -> dict[str, tuple[np.ndarray, list[str]]]:
    lengths = [later("{span} tokens", span=span) for span in ("0", *_ranges(_LENGTHS))]
    return ({"source": codes(column(scan, source))} if source else {}) | {
        "language": (scan.by_document(scan.texts.language), list(LANGUAGES)),
        "length": (np.searchsorted(_LENGTHS, row_tokens(scan), "right"), lengths),
    }


def _counts(scan: Scan, code: np.ndarray, values: int, masks: Mapping[str, np.ndarray]) -> np.ndarray:
    """int[2, masks, values]: rows, then tokens."""
    weights = np.ones(scan.size), row_tokens(scan)
    counts = [[np.bincount(code, each * mask, values) for mask in masks.values()] for each in weights]
    return np.array(counts, np.int64)


def _ranges(edges: tuple[int, ...]) -> list[str]:
    closed = [
        later("{low:,} to {high:,}", low=low, high=high - 1) if high - 1 > low else f"{low:,}"
        for low, high in pairwise(edges)
    ]
    return [*closed, later("{low:,} or more", low=edges[-1])]
