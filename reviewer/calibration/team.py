"""Several labellers: sharing out a queue, and measuring how far they agree."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, combinations, zip_longest
from typing import NamedTuple

from reviewer.calibration.samples import seed_of
from reviewer.results.decisions import Decisions
from reviewer.store.labels import SKIP, Labelled
from reviewer.store.log import Entry, Log

DEFAULT_OVERLAP = 0.1

_KIND = "overlap"
_IDLE_SECONDS = 120
_HELD = 5  # Pairs that a labeller may reach before their browser hears that someone has joined.


class Agreement(NamedTuple):
    first: str
    second: str
    pairs: int
    same: int
    kappa: float | None
    """Cohen's. None where both always gave one and the same label."""


class _Seat(NamedTuple):
    who: str
    queue: str
    seen: float
    held: list[int]


def stored_overlap(log: Log) -> float:
    return event.payload["share"] if (event := log.latest(_KIND)) else DEFAULT_OVERLAP


def set_overlap(log: Log, share: float, who: str = "") -> None:
    log.append(Entry(_KIND, {"share": share}, who))


class Desk:
    """Deals a queue out to those labelling now, in turns, so that all work near its front."""

    def __init__(self, is_present: Callable[[str], bool] = lambda seat: True) -> None:
        self._is_present = is_present
        self._seats: dict[str, _Seat] = {}
        self._lock = threading.Lock()

    def others(self, seat: str) -> int:
        with self._lock:
            return len(self._active(seat))

    def deal(self, seat: str, who: str, queue: str, keys: Sequence[int], showing: int | None = None) -> list[int]:
        """A seat's share of `keys`. What it has on screen, and the few after that, are given to nobody else."""
        with self._lock:
            others = self._active(seat)
            taken = {key for other in others.values() for key in other.held}
            sharing = sorted([seat, *(name for name, other in others.items() if other.queue == queue)])
            free = [key for key in keys if key not in taken]
            own = [key for key in free if sharing[seed_of(key) % len(sharing)] == seat] or free[-1:]
            held = own[:_HELD] + ([] if showing is None else [showing])
            self._seats = others | {seat: _Seat(who, queue, time.monotonic(), held)}
            return own

    def _active(self, but: str) -> dict[str, _Seat]:
        since = time.monotonic() - _IDLE_SECONDS
        return {
            name: seat
            for name, seat in self._seats.items()
            if name != but and seat.seen > since and self._is_present(name)
        }


def with_overlap(keys: Sequence[int], decisions: Decisions, who: str, queue: str, share: float) -> list[int]:
    """The queue, mixed with the chosen share of what others have labelled in it and `who` has not."""
    again = [
        key
        for key, pair in decisions.labelled.items()
        if who not in pair.by
        and any(each.queue == queue for each in pair.standing)
        and seed_of(sorted(pair.key)) % 1000 < share * 1000
    ]
    return [key for key in chain.from_iterable(zip_longest(keys, again)) if key is not None]


def agreement(pairs: Sequence[Labelled]) -> list[Agreement]:
    """For each two people, on the pairs that both judged. Settling a conflict doesn't count as agreeing."""
    from sklearn.metrics import cohen_kappa_score

    shared = defaultdict(list)
    for pair in pairs:
        own = sorted((who, each.label) for who, each in pair.independent.items() if each.label != SKIP)
        for (first, one), (second, other) in combinations(own, 2):
            shared[first, second].append((one, other))
    return [
        Agreement(
            *names,
            len(labels),
            sum(one == other for one, other in labels),
            float(cohen_kappa_score(*zip(*labels, strict=True))) if len(set(chain(*labels))) > 1 else None,
        )
        for names, labels in sorted(shared.items())
    ]
