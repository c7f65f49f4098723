"""What a leak search can be told. Changing any of these needs a new search; changing a threshold never does."""

from dataclasses import dataclass, field
from typing import Any

from reviewer.reading.options import ReadOptions
from reviewer.settings import ScanSettings, SemanticMode


@dataclass(frozen=True)
class ItemColumns:
    """Which columns of a benchmark hold what. Whatever is left empty is guessed, file by file."""

    question: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    """One column of lists, or a column for each choice."""
    answer: str | None = None
    explanation: str | None = None
    item_id: str | None = None

    def __post_init__(self) -> None:
        for name in ("question", "choices"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))


@dataclass(frozen=True)
class LeakSettings:
    semantic: SemanticMode = ScanSettings.semantic
    model: str = ScanSettings.model
    token_budget: int = ScanSettings.token_budget
    """The most tokens of windows that the transformer scores. `auto` is `full` when the whole corpus fits in it."""

    def __post_init__(self) -> None:
        ScanSettings(semantic=self.semantic, token_budget=self.token_budget)  # Refuses what a scan would.


@dataclass(frozen=True)
class Request:
    """All that a search is asked, in a form that can be stored and sent to another process."""

    benchmarks: list[str]
    corpus: list[str]
    columns: ItemColumns = field(default_factory=ItemColumns)
    options: ReadOptions = field(default_factory=ReadOptions)
    settings: LeakSettings = field(default_factory=LeakSettings)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Request":
        parts = ItemColumns(**stored["columns"]), ReadOptions(**stored["options"]), LeakSettings(**stored["settings"])
        return cls(stored["benchmarks"], stored["corpus"], *parts)
