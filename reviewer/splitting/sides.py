"""Reading the split that a column already gives."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reviewer.arrays import to_arrow, whole
from reviewer.deciding.keep_order import codes, column
from reviewer.errors import ReviewerError
from reviewer.language import later
from reviewer.reading.names import listed
from reviewer.scanning.scan import Scan
from reviewer.splitting.holdout import value_codes

MOST_VALUES = 50

_SAMPLED = 500
_TRAIN = re.compile(r"(?<![a-z])train(ing)?(?![a-z])|训练", re.IGNORECASE)
_HELD_OUT = re.compile(
    r"(?<![a-z])(test(ing)?|val(id(ation)?)?|dev|eval|held|holdout)(?![a-z])|测试|验证", re.IGNORECASE
)


class Sides(NamedTuple):
    column: str
    train_values: tuple[str, ...]
    train: np.ndarray
    """bool[documents]."""
    held_out: dict[str, np.ndarray]
    """The rows of each value on the test side."""
    test: np.ndarray
    """bool[documents]: the rows of all of them."""


def sides(scan: Scan, name: str, train: Sequence[str] = (), test: Sequence[str] = ()) -> Sides:
    """Values that are not named are guessed. Rows with a blank are on neither side."""
    code, values = codes(column(scan, name))
    train, test = ([each] if isinstance(each, str) else list(map(str, each)) for each in (train, test))
    if both := set(train) & set(test):
        raise ReviewerError(later("{both!r} is named for both train and test. Name it for one.", both=min(both)))
    value_codes(train + test, values, name)
    filled = [value for value in values if value.strip()]
    train = train or guess_train([value for value in filled if value not in test], values, code, bool(test))
    test = test or sorted(set(filled) - set(train))
    if not train or not test:
        found = listed(filled) if filled else "none"
        raise ReviewerError(
            later(
                "An audit needs a train value and another in column {name!r}, which has {found}.",
                name=name,
                found=found,
            )
        )
    if len(test) > MOST_VALUES:
        raise ReviewerError(
            later("Column {name!r} has too many values for a split. Name the test values with --test.", name=name)
        )
    held_out = {value: code == values.index(value) for value in test}
    in_train = np.isin(code, np.flatnonzero(np.isin(values, train)))
    return Sides(name, tuple(train), in_train, held_out, np.logical_or.reduce(list(held_out.values())))


def split_column(scan: Scan) -> str | None:
    """A column named split, else one with few values of which some say train and some say test."""
    if "split" in scan.columns.column_names:
        return "split"
    sample = scan.columns.take(to_arrow(np.arange(0, scan.size, scan.size // _SAMPLED + 1)))
    for name in sample.column_names:
        values = codes(whole(sample[name]))[1]
        if len(values) <= MOST_VALUES and any(map(_TRAIN.search, values)) and any(map(_HELD_OUT.search, values)):
            return name
    return None


def guess_train(free: list[str], values: list[str], code: np.ndarray, test_named: bool) -> list[str]:
    """Those that say train; else all that are not said to be held out, if any is; else the commonest."""
    if said := [value for value in free if _TRAIN.search(value) and not _HELD_OUT.search(value)]:
        return said
    others = [value for value in free if not _HELD_OUT.search(value)]
    if test_named or len(others) < len(free):
        return others
    sizes = dict(zip(values, np.bincount(code).tolist(), strict=True))
    return [max(free, key=sizes.__getitem__)] if free else []
