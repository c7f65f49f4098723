"""Finding stored decisions in a scan. They name texts by digest, so they outlive ids and row order."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import pyarrow.compute as pc

from reviewer.arrays import positions, strings, to_arrow, to_numpy
from reviewer.deciding.verdicts import DUPLICATE, NAMES, SIMILAR, SKIPPED
from reviewer.reading.values import as_text
from reviewer.scanning.pairs import pair_ends, pair_keys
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
    rejoined: dict[int, int] = field(default_factory=dict)
    """The overrides that were labelled after one of their texts was taken out, and so still hold."""
    other_labelled: tuple[Labelled, ...] = ()
    """The labelled pairs that have no pair key in this scan."""

    def all_labelled(self) -> list[Labelled]:
        """Latest last. Labels that were given on exact copies of one pair are together, and may conflict."""
        return sorted([*self.labelled.values(), *self.other_labelled], key=lambda pair: pair.latest)

    def labels(self) -> dict[int, int]:
        """By pair key: the label's code."""
        return {key: NAMES.index(pair.label) for key, pair in self.labelled.items()}


def find_decisions(scan: Scan, log: Log) -> Decisions:
    actions = log.events(group_actions.KIND)
    labelled, others, told_apart = _labelled(scan, log, labelled_pairs(log))
    overrides = {key: DUPLICATE for event in _named(actions, "confirm") for key in _links(scan, log, event)}
    overrides |= {key: code for key, pair in labelled.items() if (code := NAMES.index(pair.label)) != SKIPPED}
    for event in _named(actions, "cut"):
        for key in _links(scan, log, event):
            if not _judged_after(labelled.get(key), event.seq):
                overrides[key] = min(overrides.get(key, SIMILAR), SIMILAR)
    out = {text: event.seq for event in _named(actions, "take_out") for text in _members(scan, log, [event]).tolist()}
    held = np.isin(scan.text_of, _members(scan, log, _named(actions, "keep_all")))
    pins = (_pinned_row(scan, log, event) for event in _named(actions, "pin"))
    return Decisions(
        labelled,
        overrides,
        np.array(sorted(out), np.int32),
        _members(scan, log, _named(actions, "confirm")),
        tuple(row for row in pins if row is not None),
        tuple(np.flatnonzero(held | np.isin(scan.digests, digests_of(told_apart))).tolist()),
        {key: overrides[key] for key in _labelled_since(labelled, out)},
        tuple(others),
    )


def labels_at(scan: Scan, log: Log, seq: int) -> Decisions:
    """The labels alone, as they stood at an earlier event."""
    return Decisions(_labelled(scan, log, labelled_pairs(log, seq))[0])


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


def _labelled(scan: Scan, log: Log, pairs: list[Labelled]) -> tuple[dict[int, Labelled], list[Labelled], list[str]]:
    """The pairs by pair key, those that have none, and the keys of exact copies that a person told apart."""
    labelled: dict[int, Labelled] = {}
    others: list[Labelled] = []
    told_apart: list[str] = []
    ends = text_numbers(scan, log, [key for pair in pairs for key in pair.key]).reshape(-1, 2)
    for pair, (a, b), key in zip(pairs, ends.tolist(), pair_keys(*ends.T).tolist(), strict=True):
        if min(a, b) >= 0 and a != b:
            labelled[key] = pair.after(labelled[key]) if key in labelled else pair
            continue
        others.append(pair)
        if a == b >= 0 and NAMES.index(pair.label) < DUPLICATE:
            told_apart += pair.key
    return labelled, others, told_apart


def _judged_after(pair: Labelled | None, seq: int) -> bool:
    return pair is not None and any(each.seq > seq for each in pair.standing)


def _labelled_since(labelled: dict[int, Labelled], taken_out: dict[int, int]) -> list[int]:
    """The pairs with a text that was taken out, given by event number, and with a later label."""
    ends = zip(*(end.tolist() for end in pair_ends(np.fromiter(labelled, np.int64))), strict=True)
    when = (max(taken_out.get(a, 0), taken_out.get(b, 0)) for a, b in ends)
    return [key for key, seq in zip(labelled, when, strict=True) if seq and _judged_after(labelled[key], seq)]


def _members(scan: Scan, log: Log, events: list[Event]) -> np.ndarray:
    numbers = text_numbers(scan, log, [key for event in events for key in event.payload["members"]])
    return numbers[numbers >= 0]


def _links(scan: Scan, log: Log, event: Event) -> list[int]:
    a, b = text_numbers(scan, log, [key for link in event.payload["links"] for key in link]).reshape(-1, 2).T
    return pair_keys(a, b)[(a >= 0) & (b >= 0) & (a != b)].tolist()


def _pinned_row(scan: Scan, log: Log, event: Event) -> int | None:
    """The row with the pinned text and id, else with that text, else with an exact copy of it."""
    rows = np.flatnonzero(np.isin(scan.text_of, _members(scan, log, [event])))
    same_text = np.isin(scan.digests[rows], digests_of(event.payload["members"]))
    same_id = to_numpy(pc.is_in(as_text(scan.ids.take(to_arrow(rows))), strings(event.payload["ids"])))
    return int(rows[np.lexsort((scan.ranks[rows], ~same_id, ~same_text))[0]]) if len(rows) else None
