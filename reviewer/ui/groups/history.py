"""The actions taken on groups, each with its undo."""

import streamlit as st

from reviewer.grouping.actions import describe
from reviewer.language import _, later, translate
from reviewer.results.result import Result
from reviewer.store import group_actions
from reviewer.store.log import Event
from reviewer.ui import session
from reviewer.ui.tables import paged
from reviewer.ui.text import excerpt, minute

_PAGE = 20


def latest_action(result: Result) -> None:
    if event := result.workspace.log.latest(group_actions.KIND):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(_("Latest action"), width="content")
            _action(event)


def all_actions(result: Result) -> None:
    events = result.workspace.log.events(group_actions.KIND)[::-1]
    if not events:
        st.info(_("No actions yet. Open a group to cut a link, take a member out, pin one, keep all or confirm it."))
        return
    listing = st.container()
    for event in paged(events, _PAGE, "actions"):
        with listing.container(horizontal=True, vertical_alignment="center", border=True):
            _action(event)
            st.button(_("Open"), key=f"open {event.op}", on_click=_open, args=[event], type="tertiary")


def _action(event: Event) -> None:
    st.text(f"{excerpt(translate(describe(event)), 200)}  ·  {event.who}, {minute(event.at)} UTC", width="stretch")
    st.button(
        _("Undo"), key=f"undo {event.op}", icon=":material/undo:", on_click=_undo, args=[event.op], type="tertiary"
    )


def _undo(op: str) -> None:
    session.workspace().log.undo(op, session.who())


def _open(event: Event) -> None:
    st.session_state["groups chosen"], st.session_state["groups tab"] = event.payload["members"][0], later("Groups")
