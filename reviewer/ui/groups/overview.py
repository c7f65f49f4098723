"""All groups: filters, the ranked table and the sizes. The address names the one that is open."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import streamlit as st

from reviewer.deciding.keep_order import offered_values
from reviewer.grouping.group import group_with
from reviewer.grouping.ranking import SHAPES, Ranking, ranking
from reviewer.language import _, later, ngettext
from reviewer.results.result import Result
from reviewer.store.log import key_of
from reviewer.ui import charts
from reviewer.ui.deck.cards import review_pair
from reviewer.ui.groups.detail import group_panel
from reviewer.ui.groups.history import latest_action
from reviewer.ui.groups.links import opened_link
from reviewer.ui.groups.plots import size_chart
from reviewer.ui.language_switch import sticky
from reviewer.ui.tables import pick_row
from reviewer.ui.text import excerpt, titled

_RANKS = {
    "size": later("Largest"),
    "hops": later("Longest chain"),
    "end_jaccard": later("Least alike at the ends"),
    "density": later("Sparsest"),
    "removed": later("Most rows removed"),
}
_CHOSEN = "groups chosen"


def browse_groups(result: Result) -> None:
    _follow_address()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        follows = st.toggle(
            _("Follow similar verdicts too"),
            key="follows similar",
            help=_(
                "The guard often cuts a chain of versions where a number changes. This shows it whole, and "
                "removes nothing more."
            ),
        )
        found = ranking(result, follows)
        by = st.selectbox(_("Rank"), list(_RANKS), format_func=titled(_RANKS), key=sticky("rank"), width=210)
        chosen = found.ranked(by, _filters(found))
    if len(chosen):
        _table_and_sizes(found, chosen)
    elif len(found.roots):
        st.info(_("No group matches. Clear a filter or the search."))
    else:
        st.info(
            _("No documents are connected.")
            if follows
            else _("No documents are connected. Follow similar verdicts to see the near misses.")
        )
    key = st.session_state.get(_CHOSEN)
    st.session_state["address"] = address = {"group": key or "", "links": "similar" * follows}
    st.query_params.from_dict({name: value for name, value in address.items() if value})
    with st.container():
        latest_action(result)
    if key and (group := group_with(found, key)):
        group_panel(group, key)
    elif key:
        st.info(_("The document that was open is in no group now."))
        if link := opened_link(result):
            review_pair(result, link, "link deck")


def _follow_address() -> None:
    """An address other than the one last written here is a link that was followed."""
    address = {name: st.query_params.get(name, "") for name in ("group", "links")}
    if address["group"] and address != st.session_state.get("address"):
        st.session_state[_CHOSEN], st.session_state["address"] = address["group"], address
    st.session_state.setdefault("follows similar", st.session_state.get("address", address)["links"] == "similar")


def _filters(found: Ranking) -> np.ndarray:
    scan, among = found.result.scan, np.ones(len(found.roots), bool)
    if shape := st.selectbox(_("Shape"), SHAPES, None, _, key=sticky("shape"), placeholder=_("any"), width=140):
        among &= found.shape == SHAPES.index(shape)
    if names := scan.columns.column_names:
        usual = next((names.index(name) for name in ("source", "file") if name in names), None)
        name = st.selectbox(
            _("With a member whose"), names, usual, placeholder=_("column"), width=160, key="overview member whose"
        )
        options = offered_values(scan, name) if name else []
        values = st.multiselect(
            _("is one of"),
            options,
            key=f"members with {name}",
            placeholder=_("any"),
            accept_new_options=True,
            width=210,
        )
        if name and values:
            among &= found.with_value(name, values)
    if words := st.text_input(_("Search ids and texts"), icon=":material/search:", key="overview search ids").strip():
        among &= found.with_words(words)
    return among


def _table_and_sizes(found: Ranking, chosen: np.ndarray) -> None:
    scan = found.result.scan

    def rows(page: Sequence[int]) -> list[dict[str, Any]]:
        return [
            {
                _("kept"): str(row["kept_id"]),
                _("shape"): _(row["shape"]),
                _("size"): row["size"],
                _("removed"): row["removed"],
                _("hops"): row["hops"],
                _("end to end"): round(row["end_jaccard"], 2),
                _("density"): round(row["density"], 2),
                _("confirmed"): row["confirmed"],
                _("text"): excerpt(scan.originals[int(found.first_rows[entry])].as_py(), 80),
            }
            for entry, row in zip(page, found.table(np.asarray(page)).to_pylist(), strict=True)
        ]

    table, sizes = st.columns([2.6, 1])
    with table:
        pick_row(chosen, rows, "groups", lambda entry: key_of(scan.digests[found.first_rows[entry]]))  # type: ignore[arg-type]
        shown, documents = len(chosen), found.size[chosen].sum()
        st.caption(
            ngettext(
                "{shown:,} of {n:,} group, with {documents:,} documents, of which {removed:,} are removed. End "
                "to end is the Jaccard of the two farthest members.",
                "{shown:,} of {n:,} groups, with {documents:,} documents, of which {removed:,} are removed. End "
                "to end is the Jaccard of the two farthest members.",
                len(found.roots),
                shown=shown,
                documents=documents,
                removed=found.removed[chosen].sum(),
            )
        )
    with sizes:
        charts.show(size_chart(found))
