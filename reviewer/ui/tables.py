"""A table to pick a row from. The browser gets one page of it at a time."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import streamlit as st

from reviewer.language import _

Item = TypeVar("Item")

PAGE = 100


def pick_row(
    items: Sequence[Item],
    rows: Callable[[Sequence[Item]], Any],
    key: str,
    identity: Callable[[Item], Hashable] = lambda item: item,
    height: int = 250,
) -> Any:
    """The identity of the item last clicked, which stays chosen when the list changes under it."""
    table, page = st.container(), paged(items, PAGE, key)
    shown = [identity(item) for item in page]
    widget = f"{key} table {hash(tuple(shown))}"  # A selection is a row number, and means nothing in another list.

    def choose() -> None:
        for row, _column in st.session_state[widget].selection.cells:
            st.session_state[f"{key} chosen"] = shown[row]

    size = min(height, 35 * len(page) + 38)
    table.dataframe(
        rows(page), key=widget, on_select=choose, selection_mode="single-cell", hide_index=True, height=size
    )
    if f"{key} chosen" not in st.session_state:
        st.caption(_("Click a row to open it."))
    return st.session_state.get(f"{key} chosen")


def paged(items: Sequence[Item], size: int, key: str) -> Sequence[Item]:
    """One page of the items, with a pager if there are more."""
    pages = -(-len(items) // size)
    number = st.pagination(pages, key=f"{key} page {pages}") if pages > 1 else 1
    return items[(number - 1) * size : number * size]
