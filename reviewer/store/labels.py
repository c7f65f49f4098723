"""Labels in the log: each person's judgement of a pair, and what their judgements come to."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from reviewer.errors import ReviewerError
from reviewer.store.log import Entry, Log, text_key

KIND = "label"
LABELS = ("duplicate", "similar", "distinct")
SKIP = "skip"
IMPORTED, PICKED = "imported", "picked"
HAND_PICKED = (PICKED, "uncertain", "near", "impact", "region")

PairKey = tuple[str, str]


class Judgement(NamedTuple):
    seq: int
    op: str
    at: str
    who: str
    label: str
    note: str
    queue: str
    """What served the pair: a queue's name, `imported` or `picked`."""


@dataclass
class Labelled:
    """All that stands about one pair of original texts."""

    key: PairKey
    """The texts' keys, in the order in which they were first shown."""
    by: dict[str, Judgement] = field(default_factory=dict)
    """Each person's latest judgement."""
    independent: dict[str, Judgement] = field(default_factory=dict)
    """The same, leaving out those made to settle a conflict."""
    settled_at: int = 0
    """Judgements before this one were overruled by it."""

    @property
    def standing(self) -> list[Judgement]:
        return [each for each in self.by.values() if each.label != SKIP and each.seq >= self.settled_at]

    @property
    def conflict(self) -> bool:
        return len({each.label for each in self.standing}) > 1

    @property
    def label(self) -> str:
        """An unsettled conflict reads as `similar`: it removes nothing, and splits keep the two together."""
        standing = self.standing
        return SKIP if not standing else "similar" if self.conflict else standing[0].label

    @property
    def latest(self) -> Judgement:
        return max(self.by.values())

    def after(self, earlier: "Labelled") -> "Labelled":
        """As one pair with `earlier`, whose texts are exact copies of these."""
        by, independent = _latest(earlier.by, self.by), _latest(earlier.independent, self.independent)
        return Labelled(self.key, by, independent, max(self.settled_at, earlier.settled_at))


def _latest(*judged: dict[str, Judgement]) -> dict[str, Judgement]:
    """For each person. A skip erases no label."""
    judgements = (each for by in judged for each in by.values())
    return {each.who: each for each in sorted(judgements, key=lambda each: (each.label != SKIP, each.seq))}


def label_entry(
    a: str, b: str, label: str, who: str = "", note: str = "", queue: str = PICKED, settles: bool = False
) -> Entry:
    """A judgement of two original texts. `settles` overrules the earlier judgements of other people."""
    return replace(keyed_entry((text_key(a), text_key(b)), label, who, note, queue, settles), texts=(a, b))


def keyed_entry(key: PairKey, label: str, who: str, note: str, queue: str, settles: bool = False) -> Entry:
    if label not in (*LABELS, SKIP):
        raise ReviewerError(f"A label must be duplicate, similar or distinct, not {label[:40]!r}.")
    payload = {"a": key[0], "b": key[1], "label": label, "note": note, "queue": queue, "settles": settles}
    return Entry(KIND, payload, who)


def labelled_pairs(log: Log, until: float = math.inf) -> list[Labelled]:
    """In the order of their latest judgements."""
    pairs: dict[frozenset[str], Labelled] = {}
    for seq, op, at, who, _, payload in log.events(KIND, until=until):
        key = payload["a"], payload["b"]
        pair = pairs.pop(frozenset(key), None) or Labelled(key)
        pairs[frozenset(key)] = pair
        if payload["label"] == SKIP and who in pair.by:
            continue
        pair.by[who] = Judgement(seq, op, at, who, payload["label"], payload["note"], payload["queue"])
        if payload["settles"] and payload["label"] != SKIP:
            pair.settled_at = seq
        else:
            pair.independent[who] = pair.by[who]
    return list(pairs.values())


def matching(log: Log, pairs: list[Labelled], labels: Collection[str], words: str) -> list[Labelled]:
    """Those with one of some labels, and with `words` in a text, a note or a name. Empty means any."""
    pairs = [pair for pair in pairs if not labels or pair.label in labels]
    if not words:
        return pairs
    texts = log.texts(key for pair in pairs for key in pair.key)

    def searched(pair: Labelled) -> list[str]:
        return [*(texts.get(key, "") for key in pair.key), *(f"{each.who} {each.note}" for each in pair.by.values())]

    return [pair for pair in pairs if any(words.casefold() in text.casefold() for text in searched(pair))]
