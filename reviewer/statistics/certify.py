"""Climbing the ladder: a replay of the sequential test from whatever labels exist."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from reviewer.statistics.betting import RISK, wealth
from reviewer.statistics.pilot import smallest
from reviewer.statistics.rules import DUPLICATE, UNLABELLED, Removals, Rule, check_target, duplicates_needed

COUNTED = 40  # A smaller rung is counted, not sampled. That risks nothing, so its failure blocks nothing.
HOPELESS = 0.05  # A rung is given up at this wealth, unless few enough members are left to count them.
FEW_LEFT = 100
LOOK_AHEAD = 6  # Rungs above the present one that may fill the queue.


class Status(StrEnum):
    TESTING = "testing"
    TOO_FEW_LABELS = "too few labels"
    UNREACHABLE = "no threshold reaches this target"
    FINISHED = "ladder finished"


@dataclass(frozen=True)
class Rung:
    index: int
    rule: Rule
    size: int  # Removals.


@dataclass(frozen=True)
class Progress:
    """Where the test stands. `labels_needed` is a rough guess at what `testing` will still take."""

    status: Status
    certified: Rung | None
    testing: Rung | None
    labels_used: int
    labels_needed: int
    removals_gained: int
    queue: list[int]  # Unlabelled candidates, in the order that the test wants them.


def certify(
    ladder: Sequence[Rule],
    target: float,
    seed: int,
    removals: Removals,
    labels: np.ndarray,
    pilot: Sequence[int] | np.ndarray = (),
    queue_size: int = 30,
) -> Progress:
    """The last rung whose removals are at least `target` duplicates, at 95% confidence, and what is next.

    `pilot` holds candidates that were labelled before the ladder was frozen, and is frozen with it.
    Their receipts are counted exactly, and the test samples the rest.
    """
    check_target(target)
    trials = _trials(ladder, target, seed, removals, labels, np.asarray(pilot, np.int64))
    certified, used = None, set[int]()
    for trial in trials:
        used.update(trial.read.tolist())
        if trial.passed:
            certified = trial.rung
        elif not trial.failed:
            status = Status.TESTING if certified else Status.TOO_FEW_LABELS
            gained = trial.rung.size - (certified.size if certified else 0)
            wanted = trial.wanted()
            queue = _queue(trial, wanted, trials, queue_size)
            return Progress(status, certified, trial.rung, len(used), len(wanted), gained, queue)
        elif not trial.counted:
            break
    return Progress(
        Status.FINISHED if certified else Status.UNREACHABLE, certified, None, len(used), 0, 0, []
    )


def most_draws(target: float) -> int:
    """A rung still undecided after this many draws is too close to the target to be worth more labels."""
    return max(400, math.ceil(round(50 / (1 - target), 6)))


class _Trial:
    """The test of one rung, replayed up to its first unlabelled draw."""

    def __init__(
        self,
        rung: Rung,
        target: float,
        labels: np.ndarray,
        known: np.ndarray,
        draws: np.ndarray,
        whole: np.ndarray,
    ) -> None:
        self.rung, self.draws, self.counted = rung, draws, rung.size < COUNTED
        self.target = target
        needed = duplicates_needed(rung.size, target)
        self.size = rung.size - len(known)
        self.needed = needed - np.count_nonzero(labels[known] == DUPLICATE)
        self.given = labels[draws]
        self.reach = _first(self.given == UNLABELLED)
        won, lost = self._ends(self.given[: self.reach] == DUPLICATE)
        self.read = draws[: min(won + 1, lost + 1, self.reach)]
        # Labels from anywhere may settle a rung for certain, which risks nothing.
        proven = np.count_nonzero(whole == DUPLICATE) >= needed
        refuted = np.count_nonzero((whole == DUPLICATE) | (whole == UNLABELLED)) < needed
        self.passed = proven or (won < lost and not refuted)
        self.failed = refuted or lost < won or self.reach == len(draws)

    def _ends(self, answers: np.ndarray) -> tuple[int, int]:
        """The first draws at which the test is won and is given up; `len(answers)` for never."""
        worth = wealth(answers, self.size, self.needed)
        left = self.size - 1 - np.arange(len(answers))
        won = np.isinf(worth) if self.counted else worth >= 1 / RISK
        return _first(won), _first((worth <= HOPELESS) & (left > FEW_LEFT))

    def wanted(self) -> np.ndarray:
        """The unlabelled draws up to where the test would end if duplicates kept coming at their rate."""
        unlabelled, duplicate = self.given == UNLABELLED, self.given == DUPLICATE
        rate = (duplicate.sum() + 10 * (1 + self.target) / 2) / ((~unlabelled).sum() + 10)
        misses = np.diff(np.round(np.cumsum(unlabelled) * (1 - rate)), prepend=0) > 0
        end = max(min(self._ends(duplicate | (unlabelled & ~misses))), self.reach) + 1
        return self.draws[:end][unlabelled[:end]]


def _trials(
    ladder: Sequence[Rule],
    target: float,
    seed: int,
    removals: Removals,
    labels: np.ndarray,
    pilot: np.ndarray,
) -> Iterator[_Trial]:
    in_pilot = np.zeros(len(labels), bool)
    in_pilot[pilot] = True
    for index, rule in enumerate(ladder):
        keys, pairs = removals(rule)
        known = in_pilot[pairs]
        draws = pairs[smallest(_lots(keys, seed), np.flatnonzero(~known), most_draws(target))]
        yield _Trial(Rung(index, rule, len(pairs)), target, labels, pairs[known], draws, labels[pairs])


def _queue(present: _Trial, wanted: np.ndarray, later: Iterator[_Trial], size: int) -> list[int]:
    """What the present rung is expected to need, then what the next ones are, then its further draws."""
    queue = dict.fromkeys(wanted[:size].tolist())
    for _ in range(LOOK_AHEAD):
        if len(queue) >= size or (trial := next(later, None)) is None:
            break
        if not trial.passed and not trial.failed:
            queue.update(dict.fromkeys(trial.wanted().tolist()))
    queue.update(dict.fromkeys(present.draws[present.given == UNLABELLED][:size].tolist()))
    return list(queue)[:size]


def _lots(keys: np.ndarray, seed: int) -> np.ndarray:
    """Each document's place in the draw: SplitMix64's finaliser over its key and a salt from the seed."""
    lots = (
        keys.astype(np.uint64) ^ np.random.SeedSequence([seed, 2]).generate_state(1, np.uint64)
    ) * np.uint64(0x9E3779B97F4A7C15)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        lots = (lots ^ (lots >> np.uint64(shift))) * np.uint64(multiplier)
    return lots ^ (lots >> np.uint64(31))


def _first(flags: np.ndarray) -> int:
    return int(flags.argmax()) if flags.any() else len(flags)
