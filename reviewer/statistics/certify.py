"""Climbing the ladder: a replay of the sequential test from whatever labels exist."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from reviewer.deciding.verdicts import NONE
from reviewer.statistics.rules import Removals, Rule, check_target
from reviewer.statistics.trial import Trial

LOOK_AHEAD = 8  # Rungs, the present one included, that may fill the queue.


class Status(StrEnum):
    TOO_FEW_LABELS = "too few labels"  # Nothing is certified yet, and more labels may change that.
    TESTING = "testing"  # A rung is certified, and more labels may certify a larger one.
    UNREACHABLE = "no threshold reaches this target"
    FINISHED = "ladder finished"  # A rung is certified, and the next one failed or there is none.


@dataclass(frozen=True)
class Rung:
    index: int
    rule: Rule
    size: int  # Removals.


@dataclass(frozen=True)
class Progress:
    """Where the test stands. `labels_needed` is a rough guess at what deciding `testing` will still take."""

    status: Status
    certified: Rung | None
    testing: Rung | None
    labels_used: int  # Draws that the test has read, the pilot aside.
    labels_needed: int
    removals_gained: int
    queue: list[int]  # Unlabelled candidates, in the order that the test wants them.


class SequentialTest:
    """Finds the last rung whose removals are at least `target` duplicates, at 95% confidence.

    Every argument is frozen with the ladder, and `removals` must not depend on later labels. `pilot` holds
    candidates labelled by then: their receipts are counted exactly, and the test samples the rest.
    An instance remembers only each rung's draw, so a new one gives the same answers, more slowly.
    """

    def __init__(
        self,
        ladder: Sequence[Rule],
        target: float,
        seed: int,
        removals: Removals,
        pilot: Sequence[int] | np.ndarray = (),
    ) -> None:
        check_target(target)
        self._ladder, self._target, self._seed, self._removals = list(ladder), target, seed, removals
        self._pilot = np.asarray(pilot, np.int64)
        self._trials: dict[int, Trial] = {}

    def progress(self, labels: np.ndarray, queue_size: int = 30) -> Progress:
        certified, used = None, set[int]()
        for index, rule in enumerate(self._ladder):
            trial = self._trial(index)
            outcome, rung = trial.outcome(labels), Rung(index, rule, trial.size)
            used.update(outcome.read.tolist())
            if outcome.passed:
                certified = rung
            elif not outcome.failed:
                status = Status.TESTING if certified else Status.TOO_FEW_LABELS
                gained = rung.size - (certified.size if certified else 0)
                queue = self._queue(index, labels, queue_size)
                return Progress(status, certified, rung, len(used), len(trial.wanted(labels)), gained, queue)
            elif not trial.counted:  # Counting risks nothing, so only a sampled rung ends the climb.
                break
        return Progress(Status.FINISHED if certified else Status.UNREACHABLE, certified, None, len(used), 0, 0, [])

    def _trial(self, index: int) -> Trial:
        if index not in self._trials:
            keys, pairs = self._removals(self._ladder[index])
            self._trials[index] = Trial(keys, pairs, self._target, self._seed, self._pilot)
        return self._trials[index]

    def _queue(self, present: int, labels: np.ndarray, size: int) -> list[int]:
        """What the present rung is expected to need, then what the next ones are, then any further draws."""
        queue: dict[int, None] = {}
        further = []
        for index in range(present, min(present + LOOK_AHEAD, len(self._ladder))):
            trial = self._trial(index)
            outcome = trial.outcome(labels)
            if not outcome.passed and not outcome.failed:
                queue.update(dict.fromkeys(trial.wanted(labels).tolist()))
                further += trial.draws[labels[trial.draws] == NONE][:size].tolist()
            if len(queue) >= size or (outcome.failed and not trial.counted):
                break
        return list(queue | dict.fromkeys(further))[:size]
