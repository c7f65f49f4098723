"""Random samples of candidates. Each is stored when it is drawn, so that nobody can draw until they like it."""

import uuid
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import xxhash

from reviewer.arrays import positions
from reviewer.deciding.verdicts import NONE
from reviewer.results.result import Result
from reviewer.scanning.pairs import pair_keys
from reviewer.scanning.scan import Scan
from reviewer.statistics.estimates import Sample
from reviewer.statistics.pilot import PILOT_SIZE, draw_pilot, strata
from reviewer.store.labels import HAND_PICKED
from reviewer.store.log import Entry, Event, digests_of, key_of

KIND = "sample"

_FEWEST_TO_ESTIMATE = 30
_DRAWN = 1000  # The pilot, and its continuation for those who want narrower intervals.


@dataclass(frozen=True)
class Pilot:
    drawn: np.ndarray
    """Candidates in serving order. Every prefix is a stratified random sample."""
    labelled: int
    """The length of the prefix that is labelled throughout. Only it may feed estimates."""
    missing: int
    """Labels that the pilot proper still lacks."""

    @property
    def size(self) -> int:
        return min(len(self.drawn), PILOT_SIZE)

    @property
    def enough(self) -> bool:
        """Whether an estimate is worth showing."""
        return self.labelled >= min(self.size, _FEWEST_TO_ESTIMATE)


def pilot(result: Result, store: bool = False) -> Pilot:
    """This scan's pilot. The draw follows from the scan, so it can be looked at before it is stored."""
    stored = stored_sample(result, "pilot")
    drawn = candidates_of(result, stored) if stored else _draw(result.scan)
    if store and not stored and len(drawn):
        store_sample(result, "pilot", drawn, op=f"pilot-{result.scan.fingerprint}")
    unlabelled = result.labels[drawn] == NONE
    prefix = result.candidates.take(drawn[: np.append(unlabelled, True).argmax()]).keys.tolist()
    # A pair that someone chose may stand in the sample, but it must not be what makes the sample longer.
    while len(prefix) > PILOT_SIZE and result.decisions.labelled[prefix[-1]].latest.queue in HAND_PICKED:
        prefix.pop()
    return Pilot(drawn, len(prefix), int(unlabelled[:PILOT_SIZE].sum()))


def random_sample(result: Result) -> Sample:
    """Over the scan's own candidates: the labels that were drawn at random, and no others."""
    drawn = pilot(result)
    return Sample.of(_strata(result.scan), drawn.drawn[: drawn.labelled], result.labels[: result.scan.pairs.size])


def seed_of(*parts: object) -> int:
    return xxhash.xxh32_intdigest(repr(parts).encode())


def store_sample(result: Result, purpose: str, drawn: np.ndarray, op: str = "", who: str = "", **more: Any) -> None:
    digest, pairs = result.scan.texts.digest, result.candidates.take(drawn)
    keys = [[key_of(a), key_of(b)] for a, b in zip(digest[pairs.a].tolist(), digest[pairs.b].tolist(), strict=True)]
    payload = {"purpose": purpose, "scan": result.scan.fingerprint, "pairs": keys} | more
    result.workspace.log.append(Entry(KIND, payload, who, op=op or uuid.uuid4().hex))


def stored_sample(result: Result, purpose: str) -> Event | None:
    """The latest for this scan."""
    wanted = purpose, result.scan.fingerprint
    events = reversed(result.workspace.log.events(KIND))
    return next((event for event in events if (event.payload["purpose"], event.payload["scan"]) == wanted), None)


def candidates_of(result: Result, sample: Event) -> np.ndarray:
    """A stored sample's pairs as positions among the candidates; -1 for any that only another keep rule has."""
    digests = digests_of([key for pair in sample.payload["pairs"] for key in pair])
    return result.index_of(pair_keys(*positions(result.scan.texts.digest, digests).reshape(-1, 2).T))


@lru_cache(maxsize=1)
def _draw(scan: Scan) -> np.ndarray:
    return draw_pilot(scan.pairs.jaccard, scan.pairs.cosine, seed_of(scan.fingerprint), _DRAWN)


@lru_cache(maxsize=1)
def _strata(scan: Scan) -> np.ndarray:
    return strata(scan.pairs.jaccard, scan.pairs.cosine)
