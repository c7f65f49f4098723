"""The policy: thresholds and rules that give each pair a verdict, and say which duplicate to keep."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, get_args

from reviewer.errors import ReviewerError

KeepBy = Literal["longest", "shortest", "highest", "lowest", "priority"]


@dataclass(frozen=True)
class KeepRule:
    by: KeepBy = "longest"
    column: str | None = None
    """What `highest`, `lowest` and `priority` look at. Rows without a value come last."""
    priority: tuple[str, ...] = ()
    """Values of `column`, the most wanted first."""
    protect_column: str | None = None
    protect_values: tuple[str, ...] = ()
    """Rows with one of these values in `protect_column` are never removed."""
    copies: int = 1
    within: str | None = None
    """If set, a row is only removed in favour of one with the same value in this column."""

    def __post_init__(self) -> None:
        if self.by not in get_args(KeepBy):
            raise ReviewerError(f"The keep rule must be one of {', '.join(get_args(KeepBy))}, not {self.by!r}.")
        if self.by in ("highest", "lowest", "priority") and not self.column:
            raise ReviewerError(f"The keep rule {self.by} needs a column.")
        if self.by == "priority" and not self.priority:
            raise ReviewerError("The keep rule priority needs the column's values, the most wanted first.")
        if bool(self.protect_column) != bool(self.protect_values):
            raise ReviewerError("Protecting rows needs both a column and the values to protect.")
        if not isinstance(self.copies, int) or self.copies < 1:
            raise ReviewerError("The number of copies to keep must be 1 or more.")
        for name in ("priority", "protect_values"):
            object.__setattr__(self, name, tuple(map(str, getattr(self, name))))

    def describe(self) -> str:
        first = {
            "priority": f"the first by {self.column} ({', '.join(self.priority)})",
            "highest": f"the highest {self.column}",
            "lowest": f"the lowest {self.column}",
        }.get(self.by, f"the {self.by}")
        parts = [
            f"Keep {first}",
            f"{self.copies} copies" if self.copies > 1 else "",
            f"within each {self.within}" if self.within else "",
            f"and every row whose {self.protect_column} is {' or '.join(self.protect_values)}"
            * bool(self.protect_column),
        ]
        return ", ".join(filter(None, parts)) + "."


@dataclass(frozen=True)
class Policy:
    """The defaults are the cautious policy for use before calibration. A threshold of `None` is not used."""

    jaccard: float | None = 0.9
    cosine: float | None = None
    """A pair that reaches either is a duplicate, unless a guard stops it."""
    similar_jaccard: float | None = 0.5
    similar_cosine: float | None = 0.9
    similar_containment: float | None = 0.9
    guard: bool = True
    """A replaced number, or a negation that appears or disappears, turns duplicate into similar."""
    short_guard: bool = True
    """So does any replacement in a text under 100 tokens."""
    keep: KeepRule = field(default_factory=KeepRule)

    def __post_init__(self) -> None:
        for name in ("jaccard", "cosine", "similar_jaccard", "similar_cosine", "similar_containment"):
            value = getattr(self, name)
            if value is not None and (not isinstance(value, int | float) or not 0 < value <= 1):
                raise ReviewerError(f"The threshold {name} must be above 0 and at most 1, not {value!r}.")
        if not isinstance(self.guard, bool) or not isinstance(self.short_guard, bool):
            raise ReviewerError("The settings guard and short_guard must be true or false.")

    @property
    def thresholds(self) -> tuple[float | None, float | None, bool, bool]:
        """All that decides whether a pair is a duplicate."""
        return self.jaccard, self.cosine, self.guard, self.short_guard

    def describe(self) -> str:
        scores = {"Jaccard": self.jaccard, "cosine": self.cosine}
        reached = " or ".join(f"{name} ≥ {value:.3g}" for name, value in scores.items() if value is not None)
        stops = ["a number or a negation changes"] * self.guard + [
            "a short text has any replacement"
        ] * self.short_guard
        if not reached:
            return "Duplicates are exact copies only."
        return f"Duplicates are exact copies, and pairs with {reached}{', unless ' * bool(stops)}{', or '.join(stops)}."

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Policy":
        parts: dict[str, Any] = stored | {"keep": KeepRule(**stored.get("keep", {}))}
        return cls(**parts)
