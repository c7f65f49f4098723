"""Labelling a queue, with the guideline and the certificate's progress beside it."""

import streamlit as st
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx

from reviewer.calibration.audits import PURPOSES, audit
from reviewer.calibration.queues import QUEUES, next_pairs
from reviewer.calibration.team import Desk, stored_overlap, with_overlap
from reviewer.language import _, joined, later, translate
from reviewer.results.result import Result
from reviewer.store.guideline import guideline, set_guideline
from reviewer.ui import session
from reviewer.ui.binding import bound
from reviewer.ui.calibrating.certificate import certificate_progress
from reviewer.ui.deck.cards import CHOICES, pair_cards
from reviewer.ui.deck.deck import deck, showing
from reviewer.ui.text import notice, titled

TITLES = {
    "certify": later("Certify"),
    "sample": later("Random"),
    "uncertain": later("Most uncertain"),
    "near": later("Near the threshold"),
    "impact": later("Doubtful, by impact"),
    "region": later("Selected region"),
    "audit": later("Audit"),
    "drift": later("Drift"),
}
PREFETCHED = 60

_EMPTY = {
    "certify": later("The test needs no more labels. Other queues can still correct single verdicts."),
    "region": later("No unlabelled pair is in the region. Drag over the scatter on the Calibrate page to select one."),
    "audit": later("Nothing is left to audit. Samples are drawn on the Calibrate page."),
    "drift": later("Nothing is left to check. Samples are drawn on the Calibrate page."),
}
_desk = Desk(lambda seat: get_instance().is_active_session(seat))


def label_queue() -> None:
    session.result()
    st.session_state.setdefault("queue", "certify")
    if st.query_params.get("queue") in QUEUES:
        st.session_state["queue"] = st.query_params.pop("queue")
    queue = st.segmented_control(
        _("Queue"),
        list(QUEUES),
        format_func=titled(TITLES),
        required=True,
        key="queue",
        label_visibility="collapsed",
    )
    cards, beside = st.columns([3, 1], gap="medium")
    status = beside.container()
    with beside:
        _guideline()
    with cards:
        _cards(str(queue), status)


@st.fragment
def _cards(queue: str, status: "st.delta_generator.DeltaGenerator") -> None:
    result, key = session.result(), f"deck {queue} {st.session_state.get('region')}"
    seat = context.session_id if (context := get_script_run_ctx()) else ""
    others = _desk.others(seat)
    keys = next_pairs(result, queue, PREFETCHED * (1 + others), st.session_state.get("region")).tolist()
    keys = _desk.deal(seat, session.who(), queue, keys, int(shown) if (shown := showing(key)) else None)
    keys = with_overlap(keys, result.decisions, session.who(), queue, stored_overlap(result.workspace.log))
    empty = translate(_EMPTY.get(queue, _("No unlabelled pair is left in this queue.")))
    deck(pair_cards(result, keys[:PREFETCHED]), CHOICES, key=key, kind="label", context={"queue": queue}, empty=empty)
    so_far = _("Pairs labelled so far: {labelled:,}.", labelled=len(result.decisions.labelled))
    labelling = _("Others labelling now: {others}.", others=others) if others else ""
    st.caption(translate(joined([QUEUES[queue], so_far, labelling])))
    with status.container():
        _progress(result, queue)


def _progress(result: Result, queue: str) -> None:
    if queue == "certify":
        certificate_progress(result)
    elif queue in PURPOSES and (found := audit(result, queue)):
        drawn = found.removed.drawn + found.kept.drawn
        if found.diagnosis:
            notice(joined([found.diagnosis, *found.findings]))
        else:
            done = drawn - len(found.queue)
            st.progress(done / drawn, _("{done} of {drawn} labelled", done=done, drawn=drawn))


def _guideline() -> None:
    log = session.workspace().log
    text = translate(guideline(log))
    st.text_area(
        _("What counts as a duplicate here"),
        text,
        height="content",
        help=_("Edit it freely. It is saved in the workspace, and shown to every labeller."),
        **bound("guideline", text, lambda typed: set_guideline(log, typed, session.who())),
    )
