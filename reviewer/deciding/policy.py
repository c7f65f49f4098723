"""The policy: thresholds and rules that give each pair a verdict, and say which duplicate to keep."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, get_args

from reviewer.errors import ReviewerError
from reviewer.language import joined, later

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
            raise ReviewerError(
                later(
                    "The keep rule must be one of {rules}, not {by!r}.", rules=", ".join(get_args(KeepBy)), by=self.by
                )
            )
        if self.by in ("highest", "lowest", "priority") and not self.column:
            raise ReviewerError(later("The keep rule {by} needs a column.", by=self.by))
        if self.by == "priority" and not self.priority:
            raise ReviewerError(later("The keep rule priority needs the column's values, the most wanted first."))
        if bool(self.protect_column) != bool(self.protect_values):
            raise ReviewerError(later("Protecting rows needs both a column and the values to protect."))
        if not isinstance(self.copies, int) or self.copies < 1:
            raise ReviewerError(later("The number of copies to keep must be 1 or more."))
        for name in ("priority", "protect_values"):
            object.__setattr__(self, name, tuple(map(str, getattr(self, name))))

    def describe(self) -> str:
        column, values = self.column, ", ".join(self.priority)
        first = {
            "longest": later("the longest"),
            "shortest": later("the shortest"),
            "priority": later("the first by {column} ({values})", column=column, values=values),
            "highest": later("the highest {column}", column=column),
            "lowest": later("the lowest {column}", column=column),
        }[self.by]
        protected = joined(self.protect_values, later(" or "))
        parts = [
            first,
            later("{copies} copies", copies=self.copies) if self.copies > 1 else "",
            later("within each {within}", within=self.within) if self.within else "",
            later(
                "and every row whose {protect_column} is {protected}",
                protect_column=self.protect_column,
                protected=protected,
            )
            if self.protect_column
            else "",
        ]
        return later("Keep {rule}.", rule=joined(parts, later(", ")))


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
                raise ReviewerError(
                    later("The threshold {name} must be above 0 and at most 1, not {value!r}.", name=name, value=value)
                )
        if not isinstance(self.guard, bool) or not isinstance(self.short_guard, bool):
            raise ReviewerError(later("The settings guard and short_guard must be true or false."))

    @property
    def thresholds(self) -> tuple[float | None, float | None, bool, bool]:
        """All that decides whether a pair is a duplicate."""
        return self.jaccard, self.cosine, self.guard, self.short_guard

    def describe(self) -> str:
        if not (reached := thresholds_in_words({"Jaccard": self.jaccard, later("cosine"): self.cosine})):
            return later("Duplicates are exact copies only.")
        guards = {
            later("a number or a negation changes"): self.guard,
            later("a short text has any replacement"): self.short_guard,
        }
        if stops := joined((words for words, on in guards.items() if on), later(", or ")):
            return later(
                "Duplicates are exact copies, and pairs with {reached}, unless {stops}.", reached=reached, stops=stops
            )
        return later("Duplicates are exact copies, and pairs with {reached}.", reached=reached)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Policy":
        parts: dict[str, Any] = stored | {"keep": KeepRule(**stored.get("keep", {}))}
        return cls(**parts)


def thresholds_in_words(scores: dict[str, float | None]) -> str:
    """Such as "Jaccard ≥ 0.9 or cosine ≥ 0.95", without those that are off."""
    reached = (later("{score} ≥ {least:.3g}", score=score, least=least) for score, least in scores.items() if least)
    return joined(reached, later(" or "))
