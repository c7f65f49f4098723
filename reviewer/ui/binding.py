"""Widgets that show a value which is kept elsewhere, and can change there."""

from collections.abc import Callable
from typing import Any

import streamlit as st

_BOUND = "bound widgets"


def bound(name: str, value: object, save: Callable[[Any], object]) -> dict[str, Any]:
    """The `key` and `on_change` of a widget whose default is `value`. A change made elsewhere gives it a new key.

    Assigning to the widget's state would send the value to the browser, where it arrives late and undoes
    whatever the user has done during the rerun.
    """
    state, counter = st.session_state, f"{name} replacements"
    if state.get(f"{name} {state.setdefault(counter, 0)}", value) != value:
        state[counter] += 1
    key = f"{name} {state[counter]}"
    state.setdefault(_BOUND, {})[name] = key, value, save
    return {"key": key, "on_change": save_changes}


def save_changes() -> None:
    """Also called as each run starts: a quick next click can stop a callback, and Streamlit does not call it again."""
    widgets = st.session_state.get(_BOUND, {})
    for name, (key, saved, save) in list(widgets.items()):
        if (value := st.session_state.get(key, saved)) != saved:
            try:
                save(value)
            except Exception:  # Not a stop. The change was refused, and must not be tried on every page.
                widgets.pop(name, None)
                raise
            widgets[name] = key, value, save
