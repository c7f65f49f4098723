"""What a split can be told."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from reviewer.errors import ReviewerError
from reviewer.language import later

SPLITS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST = range(3)

Reposts = Literal["keep-train", "keep-test", "move"]


@dataclass(frozen=True)
class Plan:
    ratios: Sequence[float] | str = (90, 5, 5)
    """Shares of the rows for train, validation and test, or for train and test, on any scale."""
    seed: int = 0
    parent: str | None = None
    """A column. Rows with one value in it, and the row whose id that is, are one family."""
    by_source: str | None = None
    by_time: str | None = None
    """A column, to hold out whole sources or the latest rows instead of random families."""
    validation: Sequence[str] = ()
    test: Sequence[str] = ()
    """In place of the ratios: the sources to hold out, or the time at which the split starts."""
    reposts: Reposts = "keep-train"
    """For a family on both sides of a source or time boundary. It keeps the side nearest train or the side
    nearest test, and its other rows are dropped; or they move to the side nearest train."""
    all_rows: bool = False
    """Also split the rows that deduplication removes."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "ratios", _ratios(self.ratios))
        for name in ("validation", "test"):
            given = getattr(self, name)
            object.__setattr__(self, name, tuple(map(str, given if isinstance(given, list | tuple) else [given])))
        if self.by_source and self.by_time:
            raise ReviewerError(later("Hold out by source or by time, not both."))
        if self.named and not (self.by_source or self.by_time):
            raise ReviewerError(later("Naming what to hold out needs a column: give --by-source COL or --by-time COL."))
        if self.by_time and max(len(self.validation), len(self.test)) > 1:
            raise ReviewerError(
                later("By time, validation and test each take one value: the time at which they start.")
            )
        if both := set(self.validation) & set(self.test):
            raise ReviewerError(
                later("{both!r} is named for both validation and test. Name it for one.", both=min(both))
            )
        if self.reposts not in get_args(Reposts):
            raise ReviewerError(
                later(
                    "Reposts must be one of {reposts}, not {given!r}.",
                    reposts=", ".join(get_args(Reposts)),
                    given=self.reposts,
                )
            )

    @property
    def named(self) -> bool:
        return bool(self.validation or self.test)

    @property
    def shares(self) -> list[float]:
        parts = [float(part) for part in self.ratios]
        return [part / sum(parts) for part in parts]

    @property
    def wanted(self) -> list[int]:
        """The splits that must not be empty. The others are not written."""
        asked = (True, self.validation, self.test) if self.named else self.ratios
        return [split for split, present in enumerate(asked) if present]


def _ratios(given: Sequence[float] | str) -> tuple[float, ...]:
    try:
        parts = [float(part) for part in (given.replace("，", ",").split(",") if isinstance(given, str) else given)]
    except (TypeError, ValueError):
        parts = []
    if len(parts) not in (2, 3) or min(parts) < 0 or not 0 < sum(parts) < math.inf:
        raise ReviewerError(
            later(
                "The ratios must be three numbers such as 90,5,5, or two for train and test, not {given!r}. None "
                "may be negative, and not all zero.",
                given=str(given)[:40],
            )
        )
    return (parts[0], parts[1] if len(parts) == 3 else 0.0, parts[-1])
