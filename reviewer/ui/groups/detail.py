"""One group: its graph, the walk along it, its members and their shared text, with the actions on each."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import streamlit as st

from reviewer.grouping import actions
from reviewer.grouping.group import Group
from reviewer.grouping.ranking import CHAIN, TEMPLATE
from reviewer.grouping.shared_text import SHARE, SHOWN_CHARACTERS, shared_text
from reviewer.language import _, joined, later
from reviewer.store.log import key_of
from reviewer.ui import session
from reviewer.ui.groups.links import graph, walk
from reviewer.ui.tables import pick_row
from reviewer.ui.tabs import show_tabs
from reviewer.ui.text import clipped, excerpt, notice

_STYLE = "white-space: pre-wrap; overflow-wrap: anywhere"


def group_panel(group: Group, key: str) -> None:
    """`key` names a member's text."""
    with st.container(border=True):
        _heading(group, key)
        _cautions(group)
        views = {
            later("Graph"): graph,
            later("Walk"): walk,
            later("Members"): _members,
            later("Shared text"): _shared_text,
        }
        if not group.links.size:
            _members(group)
            return
        show_tabs(views, "group tab", group)


def _heading(group: Group, key: str) -> None:
    found, entry, size = group.ranking, group.entry, len(group.rows)
    name = excerpt(str(group.result.scan.ids[int(group.rows[0])]), 80)
    removed = found.removed[entry]
    kept, title = size - removed, _("Group of document {name}", name=name)
    facts = _(
        "{size:,} documents · different texts: {texts:,} · links: {links:,} · {kept:,} kept · {removed:,} removed",
        size=size,
        texts=len(group.texts),
        links=group.links.size,
        kept=kept,
        removed=removed,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(f'<b style="font-size: 1.2rem">{escape(title)}</b><br>{facts}', width="stretch")
        act = group, session.who()
        _button(_("Keep all"), key, actions.keep_all, _("None of these is removed."), not found.removed[entry], *act)
        _button(
            _("Confirmed") if found.confirmed[entry] else _("Confirm"),
            key,
            actions.confirm,
            _("Marks it as reviewed. Its removals then hold under any threshold."),
            found.confirmed[entry],
            *act,
        )
        with st.popover(_("Share"), icon=":material/link:"):
            st.code(f"{st.context.url}?group={key}" + "&links=similar" * found.follows_similar, language=None)


def _button(label: str, subject: object, action: Any, meaning: str, done: Any, *args: Any) -> None:
    """The key names the subject, so that a late click can't land on whatever is shown next."""
    key = f"{action.__name__} {subject}"
    st.button(label, key=key, on_click=action, help=meaning, args=args, disabled=bool(done))


def _cautions(group: Group) -> None:
    found, entry = group.ranking, group.entry
    if found.shape[entry] == TEMPLATE:
        text = _(
            "Its members share most of their text, and each has a part of its own. Shared text shows which is which."
        )
        notice(text, "warning", _("Likely a template."))
    if found.shape[entry] == CHAIN:
        text = _(
            "Its ends are {hops:,} hops apart, with a Jaccard of {jaccard:.2f}.",
            hops=found.hops[entry],
            jaccard=found.end_jaccard[entry],
        )
        notice(joined([text, _("A row is removed only if it directly duplicates a kept row.")]), "info", _("A chain."))
    if found.pivoted[entry]:
        st.caption(_("Members were compared with a pivot and not with each other, so most links are not known."))


def _members(group: Group) -> None:
    scan = group.result.scan

    def rows(page: Sequence[int]) -> list[dict[str, Any]]:
        return [
            {
                _("id"): str(member["id"]),
                _("fate"): _(member["fate"]),
                _("duplicates"): "" if member["kept_id"] is None else str(member["kept_id"]),
                _("at Jaccard"): "" if member["jaccard"] is None else f"{member['jaccard']:.3f}",
                _("tokens"): member["tokens"],
                _("text"): excerpt(scan.originals[int(row)].as_py()),
            }
            for row, member in zip(page, group.members(np.asarray(page)).to_pylist(), strict=True)
        ]

    # A row number means another document after a rescan, so its digest goes with it.
    chosen = pick_row(group.rows, rows, "members", lambda row: (int(row), key_of(scan.digests[row])))  # type: ignore[arg-type]
    if chosen and chosen[0] in group.rows and chosen[1] == key_of(scan.digests[chosen[0]]):
        _member(group, *chosen)


def _member(group: Group, row: int, key: str) -> None:
    result, who = group.result, session.who()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(excerpt(str(result.scan.ids[row])), width="stretch")
        meaning = _("It stays, and its duplicates go in its favour.")
        _button(_("Pin to keep"), (row, key), actions.pin, meaning, row in result.decisions.pinned, result, row, who)
        meaning = _("It duplicates no other text any more. Its exact copies go with it.")
        done = not group.links.size or result.scan.text_of[row] in result.decisions.taken_out
        _button(_("Take out"), (row, key), _take_out, meaning, done, group, row, who)
    _text_box(escape(clipped(result.scan.originals[row].as_py(), SHOWN_CHARACTERS)))


def _take_out(group: Group, row: int, who: str) -> None:
    """The rest of the group stays open, even if it was opened by this member's name."""
    actions.take_out(group.result, row, who)
    scan = group.result.scan
    st.session_state["groups chosen"] = key_of(
        scan.digests[group.rows[scan.text_of[group.rows] != scan.text_of[row]][0]]
    )


def _shared_text(group: Group) -> None:
    found = shared_text(group)
    st.caption(
        _(
            "{share:.0%} of the first kept member is also in {least:.0%} or more of the other texts "
            "({compared:,} compared). Its own parts are marked, in its first {shown:,} characters.",
            share=found.share,
            least=SHARE,
            compared=found.compared,
            shown=SHOWN_CHARACTERS,
        )
    )
    own = '<mark style="background: rgba(217, 164, 0, 0.3); color: inherit; text-decoration: underline">{}</mark>'
    _text_box("".join(escape(text) if shared else own.format(escape(text)) for text, shared in found.segments))


def _text_box(html: str) -> None:
    st.html(f'<div style="{_STYLE}; max-height: 24rem; overflow: auto">{html}</div>')
