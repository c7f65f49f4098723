"""What a scan can be told. Changing any of these needs a new scan; changing the policy never does."""

from dataclasses import dataclass
from typing import Literal, get_args

from reviewer.errors import ReviewerError

SemanticMode = Literal["off", "fast", "full", "auto"]
Unit = Literal["token", "character"]

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_PERMUTATIONS = 1024


@dataclass(frozen=True)
class ScanSettings:
    strip_html: bool = False
    shingle_size: int = 3
    unit: Unit = "token"
    floor: float = 0.5
    """The lowest Jaccard at which MinHash nominates a pair."""
    permutations: int = 128
    bands: int | None = None
    rows: int | None = None
    """Bands and rows of the LSH index. Left out, they follow from the floor."""
    passages: bool = True
    """Also look for short documents copied whole into long ones."""
    semantic: SemanticMode = "auto"
    model: str = DEFAULT_MODEL
    cosine_floor: float = 0.7
    neighbours: int = 10
    token_budget: int = 1_000_000
    """The most tokens that `fast` gives the transformer. `auto` is `full` when the whole corpus fits in it."""

    def __post_init__(self) -> None:
        rules = {
            f"semantic must be one of {', '.join(get_args(SemanticMode))}": (self.semantic in get_args(SemanticMode)),
            "unit must be token or character": self.unit in get_args(Unit),
            "the shingle size must be from 1 to 100": 1 <= self.shingle_size <= 100,
            "the floor must be above 0 and at most 1": 0 < self.floor <= 1,
            "the cosine floor must be above 0 and at most 1": 0 < self.cosine_floor <= 1,
            f"permutations must be from 8 to {MAX_PERMUTATIONS}": 8 <= self.permutations <= MAX_PERMUTATIONS,
            "bands and rows must be 1 or more": all(n is None or n >= 1 for n in (self.bands, self.rows)),
            f"bands times rows must not exceed the {self.permutations} permutations": (
                (self.bands or 1) * (self.rows or 1) <= self.permutations
            ),
            "neighbours must be from 1 to 1000": 1 <= self.neighbours <= 1000,
            "the token budget can't be negative": self.token_budget >= 0,
        }
        for rule, holds in rules.items():
            if not holds:
                raise ReviewerError(f"Bad scan setting: {rule}.")
