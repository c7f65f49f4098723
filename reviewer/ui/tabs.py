"""Tabs of which only the open one runs."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from reviewer.language import LANGUAGES, speaking, translate


def show_tabs(views: Mapping[Any, Callable[..., object]], key: str, *arguments: object) -> None:
    """Views are keyed by a title marked `later`. To open one, put its title in the session state under `key`."""
    titles = [translate(title) for title in views]
    opened = st.session_state.get(key)
    if opened not in titles:
        for title, shown in zip(views, titles, strict=True):
            if opened in _spellings(title):
                st.session_state[key] = shown
    for tab, view in zip(st.tabs(titles, key=key, on_change="rerun"), views.values(), strict=True):
        with tab:
            if tab.open:
                view(*arguments)


def _spellings(title: str) -> list[str]:
    found = []
    for code in LANGUAGES:
        with speaking(code):
            found.append(translate(title))
    return found
