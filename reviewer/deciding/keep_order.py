"""The order in which documents are offered the chance to stay."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewer.arrays import strings, to_numpy, whole
from reviewer.deciding.policy import KeepRule
from reviewer.errors import ReviewerError
from reviewer.language import later
from reviewer.reading.values import as_text
from reviewer.scanning.scan import Scan

_MOST_OFFERED = 1000


class UnusableRule(ReviewerError):
    """The keep rule names a column that the scan lacks, or one that can't be ordered."""


class KeepOrder(NamedTuple):
    rows: np.ndarray
    """The documents that are not empty: scope by scope, protected rows first, then by the rule."""
    scope: np.ndarray
    """int32[documents]: a row is only removed in favour of one in the same scope."""
    protected: np.ndarray
    """bool[documents]."""


def keep_order(scan: Scan, rule: KeepRule, pinned: np.ndarray, held: np.ndarray) -> KeepOrder:
    """`pinned` rows go first and stay. `held` rows only stay."""
    try:
        return _keep_order(scan, rule, pinned, held)
    except ReviewerError as error:
        raise UnusableRule(
            later(
                "The keep rule does not fit this scan. {cause} Change the rule with `reviewer keep`, "
                "or on the Groups page.",
                cause=str(error),
            )
        ) from None


def check_rule(scan: Scan, rule: KeepRule, before: KeepRule) -> None:
    """Refuse what is new in a rule and matches no row: a mistyped value would protect nothing."""
    for name, values, earlier in (
        (rule.column, rule.priority, before.priority if rule.column == before.column else ()),
        (
            rule.protect_column,
            rule.protect_values,
            before.protect_values * (rule.protect_column == before.protect_column),
        ),
    ):
        present = codes(column(scan, name))[1] if name and values else []
        if absent := sorted(set(values) - set(present) - set(earlier)):
            listed = ", ".join(repr(value[:40]) for value in present[:12]) + ", ..." * (len(present) > 12)
            raise ReviewerError(
                later(
                    "No row has {absent!r} in column {name!r}. Its values are: {listed}.",
                    absent=absent[0],
                    name=name,
                    listed=listed,
                )
            )
    if rule.within:
        column(scan, rule.within)
    if (preference := _preference(scan, rule)) is not None and np.isnan(preference).all():
        raise ReviewerError(later("Column {column!r} is blank in every row. Choose another.", column=rule.column))


def _keep_order(scan: Scan, rule: KeepRule, pinned: np.ndarray, held: np.ndarray) -> KeepOrder:
    first = np.zeros(scan.size, bool)
    if rule.protect_column:
        first |= _places(column(scan, rule.protect_column), rule.protect_values) < len(rule.protect_values)
    first[pinned] = True
    protected = first.copy()
    protected[held] = True
    scope = codes(column(scan, rule.within))[0] if rule.within else np.zeros(scan.size, np.int32)
    rows = np.empty(scan.size, np.int32)
    rows[scan.ranks] = np.arange(scan.size)
    lengths = scan.by_document(scan.texts.length)
    for key in (lengths if rule.by == "shortest" else -lengths, _preference(scan, rule), ~first, scope):
        if key is not None and key.any():
            rows = rows[np.argsort(key[rows], kind="stable")]
    return KeepOrder(rows[scan.text_of[rows] >= 0], scope, protected)


def column(scan: Scan, name: str) -> pa.Array:
    """One of the input's other columns, or its id column."""
    if name in scan.columns.column_names:
        return whole(scan.columns[name])
    if name == scan.record.options.id:
        return scan.ids
    listed = ", ".join(scan.columns.column_names) or "none besides the id and the text"
    raise ReviewerError(
        later("The scanned data has no column {name!r}. Its columns are: {listed}.", name=name, listed=listed)
    )


@lru_cache(maxsize=3)
def offered_values(scan: Scan, name: str) -> list[str]:
    """As many of a column's different values as a list to choose from can hold."""
    return codes(column(scan, name))[1][:_MOST_OFFERED]


def codes(values: pa.Array) -> tuple[np.ndarray, list[str]]:
    """A number for each value, and the different values as text, sorted. A missing value is the empty text."""
    text = as_text(values)
    different = pc.unique(text).sort()
    return to_numpy(pc.index_in(text, different)), different.to_pylist()


def sortable(values: pa.Array, name: str) -> np.ndarray:
    """float64: numbers or dates that order the rows, with NaN for blanks. Text is read as one or the other."""
    import pandas as pd

    text = pd.Series(as_text(values).to_pandas()).str.strip().replace("", None)
    numbers = pd.to_numeric(text.replace({"true": "1", "false": "0"}), errors="coerce")
    unread = numbers.isna() & text.notna() & (text.str.lower() != "nan")
    if not unread.any():
        return numbers.to_numpy(float, na_value=np.nan)
    year_first = text.str.replace("[年月/]", "-", regex=True).str.replace("日", "").str.rstrip("-")
    dates = pd.to_datetime(year_first, errors="coerce", utc=True, format="ISO8601")
    undated = dates.isna() & text.notna()
    if undated.any():
        value = text[undated if undated.sum() < unread.sum() else unread].iloc[0]
        raise ReviewerError(
            later(
                "Column {name!r} holds {value!r}, which is neither a number nor a year-first date.",
                name=name,
                value=value[:40],
            )
        )
    return (
        (dates.dt.as_unit("us") - pd.Timestamp("1970-01-01", tz="UTC"))
        .dt.total_seconds()
        .to_numpy(float, na_value=np.nan)
    )


def _preference(scan: Scan, rule: KeepRule) -> np.ndarray | None:
    """Lower is better, and NaN sorts last."""
    if rule.by in ("longest", "shortest") or not rule.column:
        return None
    if rule.by == "priority":
        return _places(column(scan, rule.column), rule.priority)
    values = sortable(column(scan, rule.column), rule.column)
    return -values if rule.by == "highest" else values


def _places(values: pa.Array, listed: tuple[str, ...]) -> np.ndarray:
    """Each value's place in a list, or the list's length."""
    return to_numpy(pc.index_in(as_text(values), strings(listed)).fill_null(len(listed)))
