"""Judging matches by keyboard, from a queue or from the list of all."""

import numpy as np
import streamlit as st

from reviewer.leaks import verdicts
from reviewer.leaks.result import QUEUES, LeakResult
from reviewer.ui import session
from reviewer.ui.deck.deck import deck
from reviewer.ui.leaks.cards import CHOICES, hit_card
from reviewer.ui.leaks.state import latest_leaks
from reviewer.ui.tables import pick_row
from reviewer.ui.text import excerpt

PREFETCHED = 40

_ABOUT = {
    "semantic hits": "Paraphrases and translations. Their documents stay in the corpus unless you confirm them.",
    "near misses": "The best matches just under their thresholds. A leak among them becomes a hit.",
    "lexical hits": "Copies and edits, the weakest first. Their documents are removed unless you reject them.",
}
_GUIDELINE = (
    "**Leak:** this very item, in any words or language. **Same template:** its wording with other numbers or "
    "names. Teaching the same topic is **related knowledge**, not a leak."
)


def review_queue() -> None:
    result = latest_leaks()
    first = next((name for name in QUEUES if len(result.queue(name))), QUEUES[0])
    st.session_state.setdefault("hit queue", first)
    queue = st.segmented_control(
        "Queue", QUEUES, format_func=str.capitalize, required=True, key="hit queue", label_visibility="collapsed"
    )
    _cards(str(queue))


@st.fragment
def _cards(queue: str) -> None:
    result = latest_leaks()
    waiting = result.queue(queue, verdicts.skipped(result.workspace.log, session.who()))
    cards = [hit_card(result, match) for match in waiting[:PREFETCHED]]
    empty = "Nothing is left in this queue. What you skipped is under Matches."
    deck(cards, CHOICES, key=f"hits {queue} {result.searched.name}", kind=verdicts.KIND, context={}, empty=empty)
    st.caption(f"{len(waiting):,} to go. {_ABOUT[queue]}  \n{_GUIDELINE}")


@st.fragment
def match_list() -> None:
    result = latest_leaks()
    reviewed = result.verdict != verdicts.UNREVIEWED
    lists = {"Hits": result.is_hit, "Near misses": ~result.is_hit & ~reviewed, "Reviewed": reviewed}
    chosen = st.segmented_control("List", list(lists), default="Hits", required=True, label_visibility="collapsed")
    listed = np.flatnonzero(lists[str(chosen)])
    # Positions change with the search and the thresholds, and a choice must not slide to another match.
    key = f"matches {result.searched.name} {result.thresholds.table().tolist()}"
    match = pick_row(listed.tolist(), lambda page: _rows(result, list(page)), key)
    if match is not None:
        card, given = hit_card(result, match), result.verdicts.get(result.shown(match).key)
        card |= (
            {"answer": given.verdict, "note": given.note, "remark": f"{given.who}: {given.verdict}"} if given else {}
        )
        deck([card], CHOICES, key="one hit", kind=verdicts.KIND, context={}, advance=False)


def _rows(result: LeakResult, page: list[int]) -> list[dict[str, object]]:
    names = ("unreviewed", *verdicts.VERDICTS)
    return [
        {"item": str(shown.item.id), "document": shown.doc_id, "kind": shown.kind.replace("_", " ")}
        | {"score": round(shown.score, 2), "verdict": names[verdict + 1], "text": excerpt(shown.span)}
        for shown, verdict in zip(map(result.shown, page), result.verdict[page], strict=True)
    ]
