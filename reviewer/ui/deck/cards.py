"""Pairs as cards for the deck."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reviewer.deciding.verdicts import NAMES
from reviewer.language import _, later, ngettext, translate
from reviewer.results.result import Result
from reviewer.scanning.pairs import Channel, pair_ends
from reviewer.scanning.scan import Scan
from reviewer.store.labels import PICKED, Labelled
from reviewer.store.log import text_key
from reviewer.text.diff import Row, diff
from reviewer.text.guard import FINDINGS
from reviewer.ui import session
from reviewer.ui.deck.deck import Card, Choice, deck
from reviewer.ui.deck.texts import find_text, remember
from reviewer.ui.text import excerpt

CHOICES = [
    Choice("duplicate", later("Duplicate")),
    Choice("similar", later("Similar")),
    Choice("distinct", later("Distinct")),
]

_CARD_CHARACTERS = 6_000
_QUEUE_CHARACTERS = 4_000_000  # Of text diffed for one refill, so that a queue of books does not stall it.
_FACTS = 6


def pair_cards(result: Result, keys: Sequence[int], swapped: bool = False) -> list[Card]:
    """For as many of the pair keys as can be prepared quickly."""
    cards, spent, packed = [], 0, np.array(keys, np.int64)
    for key, a, b, at in zip(keys, *pair_ends(packed)[:: -1 if swapped else 1], result.index_of(packed), strict=True):
        texts = result.scan.original(a), result.scan.original(b)
        heads = [head(result.scan, int(result.scan.texts.representative[text])) for text in (a, b)]
        card = text_card(*texts, heads)
        cards.append(card | {"pair": str(key), "link": f"label?pair={card['id']}", "scores": _scores(result, key, at)})
        spent += sum(map(len, texts))
        if spent > _QUEUE_CHARACTERS and len(cards) > 1:
            break
    return cards


def review_pair(result: Result, key: int, widget: str, settles: bool = False, swapped: bool = False) -> None:
    """One pair of the scan, with its label if it has one, to be labelled or changed."""
    _review(pair_cards(result, [key], swapped)[0], result.decisions.labelled.get(key), widget, settles)


def review_labelled(result: Result | None, pair: Labelled, widget: str, settles: bool = False) -> None:
    """A past label with its stored texts, which the scan may no longer hold."""
    a, b = (find_text(key) or "" for key in pair.key)
    card = text_card(a, b, [{"title": _("Stored text"), "facts": []}] * 2)
    key = (
        next((key for key, each in result.decisions.labelled.items() if each.key == pair.key), None) if result else None
    )
    if result and key is not None:
        scanned = pair_cards(result, [key])[0]
        card = scanned if scanned["id"] == card["id"] else card
    _review(card | {"subject": dict(zip("ab", pair.key, strict=True))}, pair, widget, settles)


def text_card(a: str, b: str, heads: list[dict[str, Any]]) -> Card:
    subject = {"a": text_key(a), "b": text_key(b)}
    remember(subject["a"], a)
    remember(subject["b"], b)
    rows = diff(a, b)
    unmarked = not any(mark != "same" for row in rows for _text, mark in row.left + row.right)
    compared = all(row.fold != "not compared" for row in rows)
    return {
        "id": "".join(sorted(subject.values())),
        "subject": subject,
        "heads": heads,
        "rows": shown_rows(rows, 0),
        "source": subject,
        "scores": [],
        "remark": _("The two texts differ only in spacing, if at all.") if unmarked and compared else "",
    }


def head(scan: Scan, row: int) -> dict[str, Any]:
    """A document's id, and a few of its other columns."""
    values = {name: scan.columns[name][row].as_py() for name in scan.columns.column_names[:_FACTS]}
    facts = [
        f"{excerpt(name, 30)}: {excerpt(str(value), 50)}" for name, value in values.items() if value not in (None, "")
    ]
    text = scan.text_of[row]
    if text >= 0:
        tokens, copies = scan.texts.tokens[text], scan.copies[text]
        facts.append(ngettext("{n:,} token", "{n:,} tokens", tokens))
        facts += [ngettext("{n:,} exact copy", "{n:,} exact copies", copies)] if copies > 1 else []
    return {"title": excerpt(str(scan.ids[row]), 80), "facts": facts}


def shown_rows(rows: Sequence[Row], start: int) -> list[dict[str, Any]]:
    """A screenful or so from `start`. Folds, and whatever follows, are left for the browser to ask for."""
    shown: list[dict[str, Any]] = []
    spent = 0
    for index in range(start, len(rows)):
        row = rows[index]
        if spent > _CARD_CHARACTERS:
            return [
                *shown,
                {
                    "fold": ngettext("Show more ({n:,} row to go)", "Show more ({n:,} rows to go)", len(rows) - index),
                    "ask": {"from": index},
                },
            ]
        sizes = [sum(len(text) for text, _mark in side) for side in (row.left, row.right)]
        if row.fold:
            shown.append(
                {"fold": _folded(row.fold, max(sizes)), "ask": {"row": index}, "differs": row.fold != "unchanged"}
            )
        else:
            shown.append({"left": row.left, "right": row.right})
        spent += 50 if row.fold else sum(sizes) + 20
    return shown


def _folded(fold: str, size: int) -> str:
    if fold == "changed":
        return ngettext("{n:,} character that differs", "{n:,} characters that differ", size)
    return (
        ngettext("{n:,} character unchanged", "{n:,} characters unchanged", size)
        if fold == "unchanged"
        else ngettext("{n:,} character not compared", "{n:,} characters not compared", size)
    )


def _review(card: Card, pair: Labelled | None, widget: str, settles: bool) -> None:
    if pair:
        said = "; ".join(f"{each.who}: {_(each.label)}" for each in pair.standing)
        own = pair.by.get(session.who())
        card = card | {"answer": None if pair.conflict else pair.label, "note": own.note if own else "", "remark": said}
    # Whoever sees the other labels and still answers is overruling them, not adding a second opinion.
    overrules = settles or bool(pair and any(each.who != session.who() for each in pair.standing))
    deck([card], CHOICES, key=widget, kind="label", context={"queue": PICKED, "settles": overrules}, advance=False)


def _scores(result: Result, key: int, at: int) -> list[tuple[str, str]]:
    pair = result.candidates.take(slice(at, at + 1)) if at >= 0 else result.scan.score(np.array([key]))
    scores = [
        ("Jaccard", f"{pair.jaccard[0]:.3f}"),
        (_("containment"), f"{pair.containment[0]:.3f}"),
        (_("cosine"), _("none") if np.isnan(pair.cosine[0]) else f"{pair.cosine[0]:.3f}"),
        (
            _("guard"),
            "; ".join(translate(text) for bit, text in FINDINGS.items() if pair.guard[0] & bit) or _("passes"),
        ),
    ]
    if at < 0:
        return scores
    channels = ", ".join(_(str(channel.name)) for channel in Channel(int(pair.channels[0])))
    return [*scores, (_("channels"), channels), (_("verdict"), _(NAMES[result.policy_verdicts[at]]))]
