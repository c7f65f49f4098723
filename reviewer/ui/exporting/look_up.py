"""Why one row went or stayed."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from reviewer.language import _, translate
from reviewer.results.result import Result
from reviewer.ui.deck.cards import head, review_pair
from reviewer.ui.scores import TITLES
from reviewer.ui.tables import pick_row
from reviewer.ui.text import clipped, notice

_SHOWN_CHARACTERS, _TALL = 3_000, 600


def look_up(result: Result) -> None:
    wanted = st.text_input(_("Id of a row"), width=420, icon=":material/search:", key="look up id row")
    if not wanted:
        st.info(_("Give a row's id to learn why it goes or stays. The Groups page searches by text."))
        return
    found = result.explain(wanted)
    notice(found.reason, "warning" if found.removed else "success", _("Removed.") if found.removed else _("Kept."))
    text = result.scan.originals[found.row].as_py()
    st.text("  ·  ".join([_("row {row:,}", row=found.row + 1), *head(result.scan, found.row)["facts"]]))
    with st.container(border=True, height=180 if len(text) > _TALL or text.count("\n") > 5 else "content"):
        st.text(clipped(text, _SHOWN_CHARACTERS))
    if found.closest:
        st.subheader(
            _(
                "Closest candidates ({closest} of {candidates:,})",
                closest=len(found.closest),
                candidates=found.candidates,
            ),
            anchor=False,
        )
        keys = [each["pair"] for each in found.closest]
        chosen = pick_row(found.closest, _described, f"closest {found.row}", lambda each: each["pair"])
        review_pair(result, chosen if chosen in keys else keys[0], "looked up")


def _described(page: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {_("Id"): str(each["id"]), _("Verdict"): _(each["verdict"]), _("Why"): translate(each["why"])}
        | {translate(title): _("none") if each[name] is None else f"{each[name]:.3f}" for name, title in TITLES.items()}
        for each in page
    ]
