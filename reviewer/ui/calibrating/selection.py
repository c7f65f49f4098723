"""Selecting on the scatter: a point opens its pair, and a region becomes a queue."""

import streamlit as st

from reviewer.calibration.queues import Region
from reviewer.deciding.verdicts import NONE
from reviewer.results.result import Result
from reviewer.ui import charts, session
from reviewer.ui.calibrating.scatter import scatter
from reviewer.ui.deck.cards import review_pair

_MODES = {False: "Click opens a pair", True: "Drag selects a region"}


def selectable_scatter(result: Result, score: str) -> None:
    plot = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        dragging = bool(
            st.segmented_control(
                "Mouse",
                list(_MODES),
                default=False,
                required=True,
                format_func=_MODES.__getitem__,
                label_visibility="collapsed",
            )
        )
        if region := st.session_state.get("region"):
            count = int((region.holds(result) & (result.labels == NONE)).sum())
            session.link("label", f"Label the selected region ({count:,} unlabelled pairs)", queue="region")
        st.caption("Dotted lines are the usual rules of thumb.")
    with plot:
        key = f"scatter {dragging}"
        charts.show(
            scatter(result, score, dragging),
            key=key,
            on_select=lambda: _select(key, score),
            selection_mode=("points", "box"),
        )
    if (opened := st.session_state.pop("opened pair", None)) is not None:
        _open(result.scan.fingerprint, opened)


def _select(widget: str, score: str) -> None:
    selection = st.session_state[widget].selection
    keys = [point["customdata"][0] for point in selection.points if "customdata" in point]
    if selection.box:
        (left, right), (low, high) = sorted(selection.box[0]["x"]), sorted(selection.box[0]["y"])
        st.session_state["region"] = Region((left, right), score, (low, high))
    elif keys:
        st.session_state["opened pair"] = int(keys[0])


@st.dialog("Pair", width="large", on_dismiss="rerun")
def _open(fingerprint: str, key: int) -> None:
    result = session.result()
    if result.scan.fingerprint == fingerprint:  # A pair key means nothing in another scan.
        review_pair(result, key, "scatter deck")
