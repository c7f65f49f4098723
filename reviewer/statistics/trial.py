"""The test of one rung: which removals it draws, and what their labels say so far."""

import math
from dataclasses import dataclass

import numpy as np

from reviewer.deciding.verdicts import DUPLICATE, NONE
from reviewer.statistics.betting import RISK, wealth
from reviewer.statistics.pilot import smallest
from reviewer.statistics.rules import duplicates_needed

COUNTED_MISSES = 6
HOPELESS = 0.01  # A rung is given up at this wealth, unless so few removals are left that they can be counted.
FEW_LEFT = 200
PRIOR_LABELS = 10  # The forecast starts as if this many labels had come in halfway between target and 1.


def is_counted(size: float, target: float) -> bool:
    """Whether a rung is so small that it passes only when certain; sampling would take most of it anyway."""
    return round(size * (1 - target), 9) < COUNTED_MISSES


def most_draws(target: float) -> int:
    """A rung still undecided after this many draws is too close to the target to be worth more labels."""
    return max(400, math.ceil(round(50 / (1 - target), 6)))


@dataclass(frozen=True)
class Outcome:
    passed: bool
    failed: bool
    read: np.ndarray  # The draws that the test has used.


class Trial:
    """One rung's draw. It is fixed by the removals, the seed and the pilot, and never by a later label."""

    def __init__(self, keys: np.ndarray, pairs: np.ndarray, target: float, seed: int, pilot: np.ndarray) -> None:
        in_pilot = np.isin(pairs, pilot)
        self.target, self.size = target, len(pairs)
        self.counted = is_counted(self.size, target)
        self.needed = duplicates_needed(self.size, target)
        self.known = pairs[in_pilot]
        self.draws = pairs[smallest(_lots(keys, seed), np.flatnonzero(~in_pilot), most_draws(target))]

    def outcome(self, labels: np.ndarray) -> Outcome:
        """Replays the draws up to the first that has no label."""
        given = labels[self.draws]
        reach = _first(given == NONE)
        won, lost = self._ends(labels, given[:reach] == DUPLICATE)
        read = self.draws[: min(won + 1, lost + 1, reach)]
        # Labels beyond a gap in the draw can still settle a small rung for certain, which risks nothing.
        seen = np.concatenate([labels[self.known], given])
        hits, labelled = np.count_nonzero(seen == DUPLICATE), np.count_nonzero(seen != NONE)
        if labelled - hits > self.size - self.needed or not self.size:
            return Outcome(False, True, read)
        if hits >= self.needed or won < lost:
            return Outcome(True, False, read)
        pilot_complete = NONE not in labels[self.known]
        return Outcome(False, pilot_complete and (lost < won or reach == len(given)), read)

    def wanted(self, labels: np.ndarray) -> np.ndarray:
        """The unlabelled draws up to where the test would end if duplicates kept coming at their rate."""
        unlabelled, duplicate = labels[self.draws] == NONE, labels[self.draws] == DUPLICATE
        rate = (duplicate.sum() + PRIOR_LABELS * (1 + self.target) / 2) / ((~unlabelled).sum() + PRIOR_LABELS)
        misses = np.diff(np.round(np.cumsum(unlabelled) * (1 - rate)), prepend=0) > 0
        end = max(min(self._ends(labels, duplicate | (unlabelled & ~misses))), _first(unlabelled)) + 1
        pairs = np.concatenate([self.known, self.draws[:end]])
        return pairs[labels[pairs] == NONE]

    def _ends(self, labels: np.ndarray, answers: np.ndarray) -> tuple[int, int]:
        """The first draws at which the test is won and is given up; `len(answers)` for never."""
        size = self.size - len(self.known)
        needed = self.needed - int(np.count_nonzero(labels[self.known] == DUPLICATE))
        worth = wealth(answers, size, needed)
        left = size - 1 - np.arange(len(answers))
        won = np.isinf(worth) if self.counted else worth >= 1 / RISK
        return _first(won), _first((worth == 0) | ((worth <= HOPELESS) & (left > FEW_LEFT)))


def _lots(keys: np.ndarray, seed: int) -> np.ndarray:
    """Each document's place in the draw: SplitMix64 of its key and a salt made from the seed."""
    salt = np.random.SeedSequence([seed, 2]).generate_state(1, np.uint64)
    lots = (keys.astype(np.uint64) ^ salt) * np.uint64(0x9E3779B97F4A7C15)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        lots = (lots ^ (lots >> np.uint64(shift))) * np.uint64(multiplier)
    return lots ^ (lots >> np.uint64(31))


def _first(flags: np.ndarray) -> int:
    return int(flags.argmax()) if flags.any() else len(flags)
