"""Widgets that show a value which is kept elsewhere, and can change there."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def bound(name: str, value: object, save: Callable[[Any], object]) -> dict[str, Any]:
    """The `key` and `on_change` of a widget whose default is `value`. A change made elsewhere gives it a new key.

    Assigning to the widget's state would send the value to the browser, where it arrives late and undoes
    whatever the user has done during the rerun.
    """
    state, counter = st.session_state, f"{name} replacements"
    if state.get(f"{name} {state.setdefault(counter, 0)}", value) != value:
        state[counter] += 1
    key = f"{name} {state[counter]}"
    return {"key": key, "on_change": lambda: save(state[key])}
