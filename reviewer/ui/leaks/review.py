"""Judging matches by keyboard, from a queue or from the list of all."""

import numpy as np
import streamlit as st

from reviewer.language import _, later, translate
from reviewer.leaks import verdicts
from reviewer.leaks.result import QUEUES, LeakResult
from reviewer.ui import session
from reviewer.ui.deck.deck import deck
from reviewer.ui.leaks.cards import CHOICES, hit_card
from reviewer.ui.leaks.state import latest_leaks
from reviewer.ui.tables import pick_row
from reviewer.ui.text import excerpt, notice, titled
from reviewer.ui.words import kind_name

PREFETCHED = 40

_TITLES = {
    "semantic hits": later("Semantic hits"),
    "near misses": later("Near misses"),
    "lexical hits": later("Lexical hits"),
}
_LISTS = {"hits": later("Hits"), "near misses": later("Near misses"), "reviewed": later("Reviewed")}
_ABOUT = {
    "semantic hits": later("Paraphrases and translations. Their documents stay in the corpus unless you confirm them."),
    "near misses": later("The best matches just under their thresholds. A leak among them becomes a hit."),
    "lexical hits": later("Copies and edits, the weakest first. Their documents are removed unless you reject them."),
}
_GUIDELINE = later(
    "**Leak:** this very item, in any words or language. **Same template:** its wording with other numbers "
    "or names. Teaching the same topic is **related knowledge**, not a leak."
)


def review_queue() -> None:
    result = latest_leaks()
    first = next((name for name in QUEUES if len(result.queue(name))), QUEUES[0])
    st.session_state.setdefault("hit queue", first)
    queue = st.segmented_control(
        _("Queue"),
        QUEUES,
        format_func=titled(_TITLES),
        required=True,
        key="hit queue",
        label_visibility="collapsed",
    )
    _cards(str(queue))


@st.fragment
def _cards(queue: str) -> None:
    result = latest_leaks()
    waiting = result.queue(queue, verdicts.skipped(result.workspace.log, session.who()))
    cards = [hit_card(result, match) for match in waiting[:PREFETCHED]]
    empty = _("Nothing is left in this queue. What you skipped is under Matches.")
    deck(cards, CHOICES, key=f"hits {queue} {result.searched.name}", kind=verdicts.KIND, context={}, empty=empty)
    count = _("{count:,} to go.", count=len(waiting))
    st.caption(f"{count} {translate(_ABOUT[queue])}  \n{translate(_GUIDELINE)}")


@st.fragment
def match_list() -> None:
    result = latest_leaks()
    chosen = st.segmented_control(
        _("List"),
        list(_LISTS),
        default="hits",
        format_func=titled(_LISTS),
        required=True,
        label_visibility="collapsed",
        key="review list",
    )
    listed = np.flatnonzero(result.lists()[str(chosen)])
    # Positions change with the search and the thresholds, and a choice must not slide to another match.
    key = f"matches {result.searched.name} {result.thresholds.table().tolist()}"
    match = pick_row(listed.tolist(), lambda page: _rows(result, list(page)), key)
    if match is not None:
        _review(result, match)


def shared_match(result: LeakResult, address: str) -> None:
    """A match opened from its link."""
    if (match := result.match_named(address)) is None:
        notice(_("The link's item and document are no match in this search."), "warning")
    else:
        _review(result, match)
    st.button(_("Go to the search"), key="leave link", on_click=st.query_params.clear, icon=":material/arrow_forward:")


def _review(result: LeakResult, match: int) -> None:
    card, given = hit_card(result, match), result.verdicts.get(result.shown(match).key)
    if given:
        card |= {"answer": given.verdict, "note": given.note, "remark": f"{given.who}: {_(given.verdict)}"}
    deck([card], CHOICES, key="one hit", kind=verdicts.KIND, context={}, advance=False)


def _rows(result: LeakResult, page: list[int]) -> list[dict[str, object]]:
    given = verdicts.named(result.verdict[page]).to_pylist()
    return [
        {_("item"): str(shown.item.id), _("document"): shown.doc_id, _("kind"): kind_name(shown.kind)}
        | {_("score"): round(shown.score, 2), _("verdict"): _(verdict), _("text"): excerpt(shown.span)}
        for shown, verdict in zip(map(result.shown, page), given, strict=True)
    ]
