"""Leak thresholds, one for each language of an item and each layer, and how verdicts tune them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from reviewer.errors import ReviewerError
from reviewer.leaks.items import ITEM_LANGUAGES
from reviewer.leaks.matches import FLOOR, Matches
from reviewer.store.log import Entry, Log

KIND = "leak thresholds"
LAYERS = ("lexical", "paraphrase", "translation")
LAYER_OF = np.array([0, 0, 0, 1, 2])
"""By kind of match."""

FEWEST_VERDICTS = 10
MISS_COST = 3
"""A missed leak costs as much as this many false hits."""

# Three Han characters are a commoner phrase than three words, and the default model tells Chinese questions on
# one topic apart less well than English ones.
_DEFAULTS = {
    "en": {"lexical": 0.5, "paraphrase": 0.58, "translation": 0.55},
    "zh": {"lexical": 0.65, "paraphrase": 0.78, "translation": 0.65},
    "other": {"lexical": 0.65, "paraphrase": 0.78, "translation": 0.65},
}


@dataclass(frozen=True)
class Thresholds:
    values: dict[str, dict[str, float]] = field(default_factory=lambda: _DEFAULTS)

    def table(self) -> np.ndarray:
        """float64[languages, layers]."""
        return np.array([[self.values[language][layer] for layer in LAYERS] for language in ITEM_LANGUAGES])

    def lead(self, matches: Matches, languages: np.ndarray) -> np.ndarray:
        """How far each match's score is above its threshold, given the language of every item."""
        return matches.score - self.table()[languages[matches.item], LAYER_OF[matches.kind]]

    def replace(self, language: str, layer: str, value: float) -> "Thresholds":
        if language not in ITEM_LANGUAGES or layer not in LAYERS or not FLOOR <= value <= 1:
            raise ReviewerError(
                f"A leak threshold needs a language ({', '.join(ITEM_LANGUAGES)}), a layer ({', '.join(LAYERS)}) "
                f"and a value from {FLOOR} to 1, as in zh.lexical=0.7."
            )
        return Thresholds(self.values | {language: self.values[language] | {layer: value}})


class Suggestion(NamedTuple):
    """The errors are counted on the verdicts that chose the threshold, so they promise nothing."""

    language: str
    layer: str
    verdicts: int
    before: float
    threshold: float
    missed: int
    false_hits: int


def current(log: Log) -> Thresholds:
    latest = log.latest(KIND)
    return Thresholds(latest.payload["values"]) if latest else Thresholds()


def apply(log: Log, thresholds: Thresholds, reason: str, who: str = "") -> None:
    if thresholds != current(log):
        log.append(Entry(KIND, {"values": thresholds.values, "reason": reason}, who))


def suggest(language: str, layer: str, before: float, scores: np.ndarray, leaks: np.ndarray) -> Suggestion:
    """The cheapest cut of the judged scores. Among equals, the nearest to `before`: it moves only on evidence."""
    cuts = np.array([before])
    if len(scores) >= FEWEST_VERDICTS:
        cuts = np.concatenate([cuts, np.floor(scores * 100 + 1e-6) / 100, np.floor(scores * 100 + 1 + 1e-6) / 100])
    cuts = cuts[(cuts >= FLOOR) & (cuts <= 1)]
    missed = np.searchsorted(np.sort(scores[leaks]), cuts)
    false_hits = np.count_nonzero(~leaks) - np.searchsorted(np.sort(scores[~leaks]), cuts)
    best = np.lexsort((abs(cuts - before), MISS_COST * missed + false_hits))[0]
    return Suggestion(language, layer, len(scores), before, float(cuts[best]), int(missed[best]), int(false_hits[best]))


def tuned(thresholds: Thresholds, suggestions: list[Suggestion]) -> Thresholds:
    for each in suggestions:
        thresholds = thresholds.replace(each.language, each.layer, each.threshold)
    return thresholds
