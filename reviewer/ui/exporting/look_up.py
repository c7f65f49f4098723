"""Why one row went or stayed."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from reviewer.results.result import Result
from reviewer.ui.deck.cards import head, review_pair
from reviewer.ui.scores import TITLES
from reviewer.ui.tables import pick_row
from reviewer.ui.text import notice

_SHOWN_CHARACTERS, _TALL = 3_000, 600


def look_up(result: Result) -> None:
    wanted = st.text_input("Id of a row", width=420, icon=":material/search:")
    if not wanted:
        st.info("Give a row's id to learn why it goes or stays. The Groups page searches by text.")
        return
    found = result.explain(wanted)
    notice(found.reason, "warning" if found.removed else "success", "Removed." if found.removed else "Kept.")
    text = result.scan.originals[found.row].as_py()
    st.text("  ·  ".join([f"row {found.row + 1:,}", *head(result.scan, found.row)["facts"]]))
    with st.container(border=True, height=180 if len(text) > _TALL or text.count("\n") > 5 else "content"):
        st.text(text[:_SHOWN_CHARACTERS] + "…" * (len(text) > _SHOWN_CHARACTERS))
    if found.closest:
        st.subheader(f"Closest candidates ({len(found.closest)} of {found.candidates:,})", anchor=False)
        keys = [each["pair"] for each in found.closest]
        chosen = pick_row(found.closest, _described, f"closest {found.row}", lambda each: each["pair"])
        review_pair(result, chosen if chosen in keys else keys[0], "looked up")


def _described(page: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {name.capitalize(): str(each[name]) for name in ("id", "verdict", "why")}
        | {title: "none" if each[name] is None else f"{each[name]:.3f}" for name, title in TITLES.items()}
        for each in page
    ]
