"""People's verdicts on matches, in the log. They are keyed by the two texts, so they outlive a search."""

import re
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from reviewer.arrays import strings, to_arrow
from reviewer.errors import ReviewerError
from reviewer.leaks.items import Item
from reviewer.leaks.matches import KINDS
from reviewer.store.labels import SKIP
from reviewer.store.log import Entry, Log, text_key

KIND = "hit"
VERDICTS = ("leak", "template", "related", "unrelated")
LEAK, TEMPLATE, RELATED, UNRELATED = range(4)
UNREVIEWED = -1

_SKIPPED = "hit skipped"


class Shown(NamedTuple):
    """A match as a person sees it."""

    item: Item
    document: str
    """The key of the whole document's text."""
    doc_id: str
    excerpt: str
    offset: int
    length: int
    start: int
    end: int
    kind: str
    score: float
    hit: bool
    """Whether the thresholds, with no verdict, make it a hit."""

    @property
    def key(self) -> tuple[str, str]:
        return text_key(self.item.text), self.document

    @property
    def span(self) -> str:
        return self.excerpt[self.start - self.offset : self.end - self.offset]

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"item": self.item._asdict()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Shown":
        """It may come back from a browser, and the log keeps it for good, so it must be one that can be used."""
        shown = cls(**stored)._replace(item=Item(**stored["item"]))
        keys = re.fullmatch("[0-9a-f]{32}", "".join(shown.key))
        if not (keys and shown.span and shown.kind in KINDS and 0 <= shown.score <= 1):
            raise ValueError("not a match")
        return shown


class Verdict(NamedTuple):
    verdict: str
    shown: Shown
    who: str
    note: str


def named(codes: np.ndarray) -> pa.Array:
    """Indices into `VERDICTS`, or `UNREVIEWED`, as words."""
    return strings(["unreviewed", *VERDICTS]).take(to_arrow(codes - UNREVIEWED))


def verdict_entry(shown: Shown, verdict: str, who: str = "", note: str = "") -> Entry:
    """It holds the item and the excerpt, so that `reviewer check` needs neither file."""
    if verdict == SKIP:
        return Entry(_SKIPPED, {"key": shown.key}, who)
    if verdict not in VERDICTS:
        raise ReviewerError(f"A verdict must be one of {', '.join(VERDICTS)}, not {verdict[:40]!r}.")
    return Entry(KIND, {"verdict": verdict, "note": note, "shown": shown.to_json()}, who)


def standing_verdicts(log: Log) -> dict[tuple[str, str], Verdict]:
    """The latest on each pair of an item and a document."""
    verdicts = {}
    for event in log.events(KIND):
        shown = Shown.from_json(event.payload["shown"])
        verdicts[shown.key] = Verdict(event.payload["verdict"], shown, event.who, event.payload["note"])
    return verdicts


def skipped(log: Log, who: str) -> list[tuple[str, str]]:
    return [tuple(event.payload["key"]) for event in log.events(_SKIPPED) if event.who == who]
