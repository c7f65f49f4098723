"""Selecting on the scatter: a point opens its pair, and a region becomes a queue."""

import streamlit as st

from reviewer.calibration.queues import Region
from reviewer.language import _, later, ngettext
from reviewer.results.result import Result
from reviewer.ui import charts, session
from reviewer.ui.calibrating.scatter import scatter
from reviewer.ui.deck.cards import review_pair
from reviewer.ui.text import titled

_MODES = {False: later("Click opens a pair"), True: later("Drag selects a region")}


def selectable_scatter(result: Result, score: str) -> None:
    plot = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        dragging = bool(
            st.segmented_control(
                _("Mouse"),
                list(_MODES),
                default=False,
                required=True,
                format_func=titled(_MODES),
                label_visibility="collapsed",
                key="selection mouse",
            )
        )
        if region := st.session_state.get("region"):
            session.link(
                "label",
                ngettext(
                    "Label the selected region ({n:,} unlabelled pair)",
                    "Label the selected region ({n:,} unlabelled pairs)",
                    region.unlabelled(result),
                ),
                queue="region",
            )
        st.caption(_("Dotted lines are the usual rules of thumb."))
    with plot:
        # A second click on a selected point only deselects it, so each pair that is opened makes a new chart.
        key = f"scatter {dragging} {st.session_state.setdefault('pairs opened', 0)}"
        charts.show(
            scatter(result, score, dragging),
            key=key,
            on_select=lambda: _select(key, score),
            selection_mode=("points", "box"),
        )
    if (opened := st.session_state.pop("opened pair", None)) is not None:
        st.dialog(_("Pair"), width="large", on_dismiss="rerun")(_open)(result.scan.fingerprint, opened)


def _select(widget: str, score: str) -> None:
    selection = st.session_state[widget].selection
    keys = [point["customdata"][0] for point in selection.points if "customdata" in point]
    if selection.box:
        (left, right), (low, high) = sorted(selection.box[0]["x"]), sorted(selection.box[0]["y"])
        st.session_state["region"] = Region((left, right), score, (low, high))
    elif keys:
        st.session_state["opened pair"] = int(keys[0])
        st.session_state["pairs opened"] += 1


def _open(fingerprint: str, key: int) -> None:
    result = session.result()
    if result.scan.fingerprint == fingerprint:  # A pair key means nothing in another scan.
        review_pair(result, key, "scatter deck")
