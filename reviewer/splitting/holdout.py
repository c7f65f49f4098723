"""Where each row would go: by its family, its source or its time."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewer.arrays import strings
from reviewer.deciding.keep_order import codes, column, sortable
from reviewer.errors import ReviewerError
from reviewer.reading.names import listed
from reviewer.reading.values import as_text, scalar
from reviewer.scanning.scan import Scan
from reviewer.splitting.drawing import fill, row_keys, shuffled
from reviewer.splitting.plan import TEST, TRAIN, VALIDATION, Plan
from reviewer.text.digests import digests

_ROUNDS = 3


def by_family(scan: Scan, family: np.ndarray, counted: np.ndarray, plan: Plan) -> np.ndarray:
    """int8[documents], as the other two give. Only the `counted` rows count towards the ratios."""
    keys = np.full(family.max(initial=-1) + 1, np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(keys, family, row_keys(scan))
    sizes = np.bincount(family[counted], minlength=len(keys))
    if (count := np.count_nonzero(sizes)) < len(plan.wanted):
        way_out = "Raise the similar thresholds" if counted.sum() >= len(plan.wanted) else "Add rows"
        raise ReviewerError(
            f"A split would be empty: {len(plan.wanted)} splits need as many families, since a family is never cut, "
            f"and the {counted.sum():,} rows to split form {count:,}. {way_out}, or ask for fewer splits."
        )
    return _deal(sizes, shuffled(keys, plan.seed), plan)[family]


def by_source(scan: Scan, name: str, counted: np.ndarray, plan: Plan) -> np.ndarray:
    """Rows without a source go with the largest split, unless the blank value is named."""
    source, values = codes(column(scan, name))
    if plan.named:
        split = np.full(len(values), TRAIN, np.int8)
        for held, names in ((VALIDATION, plan.validation), (TEST, plan.test)):
            split[value_codes(names, values, name)] = held
        return split[source]
    sizes = np.bincount(source[counted], minlength=len(values))
    if (count := np.count_nonzero(sizes)) < len(plan.wanted):
        raise ReviewerError(
            f"A split would be empty: {len(plan.wanted)} splits need as many sources, and the rows to split have "
            f"{count:,} in column {name!r}. Ask for fewer splits, or hold out by family."
        )
    order = shuffled(digests(strings(values)), plan.seed)
    return _deal(sizes, order[order != 0] if values[0] == "" else order, plan)[source]


def by_time(scan: Scan, name: str, family: np.ndarray, counted: np.ndarray, plan: Plan) -> np.ndarray:
    """The latest rows are held out. Rows of one moment stay together, and rows without a time go to train."""
    times = np.nan_to_num(sortable(column(scan, name), name), nan=-np.inf, posinf=np.inf, neginf=-np.inf)
    splits = np.array(plan.wanted, np.int8)
    if plan.named:
        return splits[np.searchsorted(_named_starts(scan, name, plan), times, "right")]
    # A repost can't stay in a later split than its family's first row, so the ratios are met by those first times.
    first = np.full(family.max(initial=-1) + 1, np.inf)
    np.minimum.at(first, family, times)
    own = times[counted]
    deciding, total = own if plan.reposts == "keep-test" else first[family[counted]], len(own)
    for _ in range(1 if plan.reposts == "move" else _ROUNDS):  # Dropped rows shrink the total that shares are of.
        starts = _starts(deciding, total, name, plan)
        total = int(np.sum(np.searchsorted(starts, own, "right") == np.searchsorted(starts, deciding, "right")))
    return splits[np.searchsorted(starts, times, "right")]


def value_codes(names: Sequence[str], values: list[str], column_name: str) -> list[int]:
    if absent := sorted(set(names) - set(values)):
        raise ReviewerError(f"Column {column_name!r} has no value {absent[0]!r}. It has {listed(values)}.")
    return [values.index(name) for name in names]


def _deal(sizes: np.ndarray, order: np.ndarray, plan: Plan) -> np.ndarray:
    """The smaller splits take what fits, in `order`, and the largest takes the rest. Each gets an item.

    Items that are not in `order` go to the largest split.
    """
    waiting = sorted(plan.wanted, key=lambda split: -plan.shares[split])
    dealt, left = np.full(len(sizes), waiting[0], np.int8), order[sizes[order] > 0]
    placed = bool(sizes.sum() > sizes[left].sum())
    while len(waiting) > 1:
        split = waiting.pop()
        fitting = np.flatnonzero(fill(sizes[left], round(plan.shares[split] * sizes.sum())))
        taken = fitting[: len(left) - len(waiting) + placed] if len(fitting) else np.argmin(sizes[left], keepdims=True)
        dealt[left[taken]], left = split, np.delete(left, taken)
    return dealt


def _starts(times: np.ndarray, total: int, name: str, plan: Plan) -> list[float]:
    """The moments nearest to the ratios that leave each split one of its own."""
    moments, counts = np.unique(times, return_counts=True)
    if len(moments) < len(plan.wanted):
        raise ReviewerError(
            f"A split would be empty: {len(plan.wanted)} splits need as many different times in column {name!r}, and "
            f"the rows to split have {len(moments):,}, not counting reposts. "
            "Ask for fewer splits, or hold out by family."
        )
    from_then, starts, end = np.cumsum(counts[::-1])[::-1], [], len(moments)
    for place in range(len(plan.wanted) - 1, 0, -1):
        target = sum(plan.shares[plan.wanted[place] :]) * total
        end = place + int(np.argmin(np.abs(from_then[place:end] - target)))
        starts.append(float(moments[end]))
    return starts[::-1]


def _named_starts(scan: Scan, name: str, plan: Plan) -> list[float]:
    """Read together with a value of the column, so that 2024 is a year beside dates and a number beside numbers."""
    given, text = [*plan.validation, *plan.test], pc.utf8_trim_whitespace(as_text(column(scan, name)))
    example = text.filter(pc.not_equal(text, scalar("")))[:1]
    try:
        starts = sortable(pa.concat_arrays([strings(given), example]), name)[: len(given)]
    except ReviewerError:
        starts = np.full(1, np.nan)
    if not np.isfinite(starts).all():
        raise ReviewerError(f"Write the start of a split as column {name!r} writes its values, not as {listed(given)}.")
    if (np.diff(starts) <= 0).any():
        raise ReviewerError("The validation split must start before the test split.")
    return starts.tolist()
