"""Several labellers: their overlap, agreement and conflicts."""

import streamlit as st

from reviewer.calibration.team import agreement, set_overlap, stored_overlap
from reviewer.language import _
from reviewer.ui import session
from reviewer.ui.binding import bound
from reviewer.ui.labelling.history import browse


def team() -> None:
    log = session.workspace().log
    pairs = session.labelled()
    st.markdown(
        _("Enter your name at the top right. People labelling at once get different pairs, apart from the overlap.")
    )
    overlap = round(100 * stored_overlap(log))
    st.slider(
        _("Overlap: the share of pairs that everyone labels"),
        0,
        100,
        overlap,
        format="%d%%",
        width=420,
        **bound("overlap", overlap, lambda percent: set_overlap(log, percent / 100, session.who())),
    )
    st.subheader(_("Agreement"), anchor=False)
    if agreed := agreement(pairs):
        rows = [
            {
                _("labellers"): _("{first} and {second}", first=each.first, second=each.second),
                _("pairs in common"): each.pairs,
                _("same label"): f"{each.same / each.pairs:.0%}",
                "kappa": _("not defined") if each.kappa is None else f"{each.kappa:.2f}",
            }
            for each in agreed
        ]
        st.dataframe(rows, hide_index=True)
        st.caption(
            _("Cohen's kappa is 0 for chance agreement and 1 for perfect. Under about 0.6, sharpen the guideline.")
        )
    else:
        st.caption(_("No pair has been labelled by two people yet."))
    st.subheader(_("Conflicts to settle"), anchor=False)
    conflicts = [pair for pair in pairs if pair.conflict]
    st.caption(
        _("Until it is settled, a conflict removes nothing. Open one and give the final label.")
        if conflicts
        else _("None.")
    )
    if conflicts:
        browse(conflicts, "conflicts", settles=True)
