"""A group's links: chosen in its graph or along its walk, then compared, labelled or cut."""

import numpy as np
import streamlit as st

from reviewer.deciding.verdicts import DUPLICATE
from reviewer.grouping import actions
from reviewer.grouping.group import Group
from reviewer.language import _, joined, translate
from reviewer.results.result import Result
from reviewer.scanning.pairs import pair_ends
from reviewer.ui import charts, session
from reviewer.ui.deck.cards import review_pair
from reviewer.ui.groups.plots import graph_chart, heat_map
from reviewer.ui.text import excerpt, notice


def graph(group: Group) -> None:
    opened = opened_link(group.result) or int(group.links.keys[group.weakest])
    _open(group, opened)  # It then stays on screen when a label or a cut takes it out of the group.
    pairs = group.result.candidates.take(np.union1d(group.drawn_pairs, group.result.index_of(np.array([opened]))))
    pairs = pairs.take(np.argsort(pairs.jaccard, kind="stable"))
    keys = pairs.keys.tolist()
    left, right = st.columns([1.3, 1])
    with left:
        chart = f"graph {hash((*keys, opened))}"
        charts.show(
            graph_chart(group, opened), key=chart, on_select=lambda: _clicked(group, chart), selection_mode="points"
        )
    with right:
        charts.show(heat_map(group))
    part = _(
        "Only {drawn} of {texts:,} texts are drawn, around the weakest link.",
        drawn=len(group.drawn),
        texts=len(group.texts),
    )
    hint = _(
        "Click the middle of a link to open it. Bridges, whose loss splits the group: {bridges:,}. The heat map "
        "compares every two directly.",
        bridges=group.bridges.sum(),
    )
    st.caption(translate(joined([part * (len(group.drawn) < len(group.texts)), hint])))
    titles = {
        key: f"{_names(group, key)} · Jaccard {jaccard:.3f} · {translate(role)}"
        for key, jaccard, role in zip(keys, pairs.jaccard, group.roles(pairs.keys), strict=True)
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        box = f"link {hash((*titles.values(), opened))}"
        st.selectbox(
            _("Link"),
            keys,
            keys.index(opened),
            titles.__getitem__,
            key=box,
            on_change=lambda: _open(group, st.session_state[box]),
        )
        _cut_button(group, opened)
    review_pair(group.result, opened, "link deck")


def walk(group: Group) -> None:
    result, keys = group.result, group.steps
    start, end = (excerpt(group.name(text), 40) for text in group.texts[group.walk[[0, -1]]])
    direct = group.ranking.end_jaccard[group.entry]
    notice(
        _(
            "From {start} to {end}, hops: {hops:,}. Compared directly, their Jaccard is {direct:.3f}.",
            start=start,
            end=end,
            hops=len(keys),
            direct=direct,
        )
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        step = st.pagination(len(keys), key=f"step {hash(keys.tobytes())}", width=330) if len(keys) > 1 else 1
        ends = len(keys) > 1 and st.toggle(_("Compare the two ends"), key="links compare two")
        key = int(keys[step - 1])
        if not ends:
            here, there = (excerpt(group.name(text), 40) for text in group.texts[group.walk[step - 1 : step + 1]])
            jaccard, role = result.candidates.jaccard[result.index_of(keys)[step - 1]], group.roles(keys[[step - 1]])[0]
            st.text(
                _(
                    "Step {step}: {here} → {there} · Jaccard {jaccard:.3f} · {role}",
                    step=step,
                    here=here,
                    there=there,
                    jaccard=jaccard,
                    role=role,
                ),
                width="stretch",
            )
            _cut_button(group, key)
    _open(group, key)
    first, second = group.walk[[0, -1] if ends else [step - 1, step]]
    review_pair(result, group.ends_key if ends else key, "walk deck", swapped=bool(first > second))


def opened_link(result: Result) -> int | None:
    """The key of the link last opened in the open group."""
    place, key = st.session_state.get("opened link", (None, None))
    return key if place == _place(result) and result.is_candidate(key) else None


def _place(result: Result) -> tuple[object, ...]:
    return result.scan.fingerprint, st.session_state.get("address")


def _cut_button(group: Group, key: int) -> None:
    result = group.result
    st.button(
        _("Cut this link"),
        key=f"cut {result.scan.fingerprint} {key}",
        icon=":material/content_cut:",
        on_click=actions.cut,
        args=[result, key, session.who()],
        disabled=bool(result.verdicts[result.index_of(np.array([key]))[0]] != DUPLICATE),
        help=_("The two become similar: neither is removed for the other, and a split keeps them together."),
    )


def _names(group: Group, key: int) -> str:
    return " – ".join(excerpt(group.name(end[0]), 40) for end in pair_ends(np.array([key])))


def _open(group: Group, key: int) -> None:
    st.session_state["opened link"] = _place(group.result), key


def _clicked(group: Group, chart: str) -> None:
    for point in st.session_state[chart].selection.points:
        if "customdata" in point:
            _open(group, int(point["customdata"][0]))
