"""Showing users' text as text.

Streamlit reads Markdown in labels, alerts, captions, metrics and `st.table`, where a file name could load a
URL. Plotly reads a little HTML. `st.text`, `st.dataframe` and select boxes are safe as they are.
"""

from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any, Literal

import streamlit as st

from reviewer.errors import printable
from reviewer.language import _, translate
from reviewer.statistics.estimates import Interval

Tone = Literal["info", "success", "warning", "error"]


def notice(text: str, tone: Tone = "info", title: str = "") -> None:
    """An alert that may quote anything. A `Message` is translated."""
    heading = f"<b>{escape(translate(title))}</b>" if title else ""
    role = "alert" if tone == "error" else "status"
    st.html(f'<div class="notice {tone}" role="{role}">{heading}{escape(printable(translate(text)))}</div>')


def bullets(messages: Iterable[str]) -> None:
    """The core's own sentences, which quote no user's text."""
    st.markdown("\n".join(f"- {translate(message)}" for message in messages))


def chart_text(text: object) -> str:
    """For a Plotly label or tooltip."""
    return escape(str(text), quote=False).replace("%{", "%&#123;")


def excerpt(text: str, length: int = 120) -> str:
    flat = " ".join(text[: 4 * length].split())
    return flat if len(flat) <= length and len(text) <= 4 * length else flat[:length] + "…"


def clipped(text: str, length: int) -> str:
    """Unlike an excerpt, it keeps its lines."""
    return text[:length] + "…" * (len(text) > length)


def minute(at: str) -> str:
    """An event's time."""
    return at[:16].replace("T", " ")


def titled(titles: Mapping[Any, str]) -> Callable[[Any], str]:
    """The `format_func` for options that are the keys of `titles`."""
    return lambda option: translate(titles[option])


def percent(interval: Interval | None) -> str:
    if not interval:
        return _("not known")
    return _("{value:.0%} ({low:.0%} to {high:.0%})", value=interval.value, low=interval.low, high=interval.high)
