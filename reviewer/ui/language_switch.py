"""Each browser session's language: the last one chosen in that browser, or else the browser's own."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from reviewer.language import ENGLISH, LANGUAGES, _, best_for

COOKIE = "reviewer-language"


def session_language() -> str:
    if get_script_run_ctx(suppress_warning=True) is None:
        return ENGLISH
    if "language" not in st.session_state:
        st.session_state["language"] = best_for(st.context.cookies.get(COOKIE) or st.context.locale)
    return st.session_state["language"]


def language_switch() -> None:
    st.session_state.setdefault("language switch", session_language())
    st.segmented_control(
        _("Language"),
        list(LANGUAGES),
        format_func=LANGUAGES.__getitem__,
        required=True,
        key="language switch",
        on_change=_switch,
        label_visibility="collapsed",
    )


def cookies() -> dict[str, str]:
    """What the browser should remember. One that was never switched goes on following its own setting."""
    return {COOKIE: session_language()} if st.session_state.get("switched") else {}


def sticky(key: str) -> str:
    """The key of a radio, select box or expander. The browser knows its state by a label, which a switch changes."""
    st.session_state.setdefault("sticky keys", set()).add(key)
    return key


def _switch() -> None:
    for key in st.session_state.get("sticky keys", ()):
        if key in st.session_state:
            st.session_state[key] = st.session_state[key]  # Assigning sends the state again, under its new label.
    st.session_state["language"], st.session_state["switched"] = st.session_state["language switch"], True
