"""Finding stored decisions in a scan. They name texts by digest, so they outlive ids and row order."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from reviewer.arrays import positions, strings
from reviewer.deciding.verdicts import DUPLICATE, NAMES, SIMILAR, SKIPPED
from reviewer.scanning.pairs import pair_keys
from reviewer.scanning.scan import Scan
from reviewer.store import group_actions
from reviewer.store.labels import Labelled, labelled_pairs
from reviewer.store.log import Event, Log, digests_of
from reviewer.text.digests import digests
from reviewer.text.match import match_text


@dataclass(frozen=True)
class Decisions:
    labelled: dict[int, Labelled] = field(default_factory=dict)
    """By pair key: the labelled pairs whose two texts are in the scan, and are not exact copies."""
    overrides: dict[int, int] = field(default_factory=dict)
    """By pair key: verdicts that people set, by label or by cutting or confirming a link."""
    taken_out: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))
    confirmed: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))
    """Text numbers."""
    pinned: tuple[int, ...] = ()
    held: tuple[int, ...] = ()
    """Rows that are kept first, and rows that are only kept."""

    def labels(self) -> dict[int, int]:
        """By pair key: the label's code."""
        return {key: NAMES.index(pair.label) for key, pair in self.labelled.items()}


def find_decisions(scan: Scan, log: Log) -> Decisions:
    pairs, actions = labelled_pairs(log), log.events(group_actions.KIND)
    labelled: dict[int, Labelled] = {}
    held: list[str] = []
    ends = text_numbers(scan, log, [key for pair in pairs for key in pair.key]).reshape(-1, 2)
    for pair, (a, b), key in zip(pairs, ends.tolist(), pair_keys(*ends.T).tolist(), strict=True):
        if min(a, b) >= 0 and a != b and (key not in labelled or pair.standing):
            labelled[key] = pair
        elif a == b >= 0 and NAMES.index(pair.label) < DUPLICATE:
            held += pair.key  # Exact copies, which a person told apart.
    overrides = {key: DUPLICATE for event in _named(actions, "confirm") for key in _links(scan, event)}
    overrides |= {key: code for key, pair in labelled.items() if (code := NAMES.index(pair.label)) != SKIPPED}
    for event in _named(actions, "cut"):
        for key in _links(scan, event):
            relabelled = key in labelled and any(each.seq > event.seq for each in labelled[key].standing)
            overrides[key] = overrides[key] if relabelled else min(overrides.get(key, SIMILAR), SIMILAR)
    kept_whole = np.isin(scan.text_of, _members(scan, actions, "keep_all")) | np.isin(scan.digests, digests_of(held))
    pins = (_pinned_row(scan, event) for event in _named(actions, "pin"))
    return Decisions(
        labelled,
        overrides,
        _members(scan, actions, "take_out"),
        _members(scan, actions, "confirm"),
        tuple(row for row in pins if row is not None),
        tuple(np.flatnonzero(kept_whole).tolist()),
    )


def text_numbers(scan: Scan, log: Log, keys: Sequence[str]) -> np.ndarray:
    """The scan's number for each stored text, or -1. A text that is gone is found through its exact copies."""
    numbers = scan.texts_with(digests_of(keys))
    absent = np.flatnonzero(numbers < 0)
    if len(absent):
        numbers[absent] = _by_match_text(scan, log, tuple(keys[i] for i in absent.tolist()))
    return numbers


@lru_cache(maxsize=2)
def _by_match_text(scan: Scan, log: Log, keys: tuple[str, ...]) -> np.ndarray:
    stored = log.texts(keys)
    matched = match_text(strings(stored.get(key, "") for key in keys), scan.record.settings.strip_html)
    return positions(scan.texts.digest, digests(matched))


def _named(actions: list[Event], action: group_actions.Action) -> list[Event]:
    return [event for event in actions if event.payload["action"] == action]


def _members(scan: Scan, actions: list[Event], action: group_actions.Action) -> np.ndarray:
    numbers = scan.texts_with(
        digests_of([key for event in _named(actions, action) for key in event.payload["members"]])
    )
    return numbers[numbers >= 0]


def _links(scan: Scan, event: Event) -> list[int]:
    a, b = scan.texts_with(digests_of([key for link in event.payload["links"] for key in link])).reshape(-1, 2).T
    return pair_keys(a, b)[(a >= 0) & (b >= 0) & (a != b)].tolist()


def _pinned_row(scan: Scan, event: Event) -> int | None:
    rows = np.flatnonzero(np.isin(scan.digests, digests_of(event.payload["members"]))).tolist()
    return min(rows, key=lambda row: (str(scan.ids[row]) != event.payload["id"], scan.ranks[row]), default=None)
