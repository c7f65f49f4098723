"""Showing users' text as text.

Streamlit reads Markdown in labels, alerts, captions, metrics and `st.table`, where a file name could load a
URL. Plotly reads a little HTML. `st.text`, `st.dataframe` and select boxes are safe as they are.
"""

import re
from html import escape
from typing import Literal

import streamlit as st

from reviewer.errors import printable
from reviewer.statistics.estimates import Interval

Tone = Literal["info", "success", "warning", "error"]


def notice(text: str, tone: Tone = "info", title: str = "") -> None:
    """An alert that may quote anything."""
    heading = f"<b>{escape(title)}</b>" if title else ""
    role = "alert" if tone == "error" else "status"
    st.html(f'<div class="notice {tone}" role="{role}">{heading}{escape(printable(text))}</div>')


def literal(text: object) -> str:
    """Markdown that shows `text` as it is, on one line."""
    flat = " ".join(str(text).split())
    fence = "`" * (max(map(len, re.findall("`+", flat)), default=0) + 1)
    return f"{fence} {flat} {fence}"


def chart_text(text: object) -> str:
    """For a Plotly label or tooltip."""
    return escape(str(text), quote=False).replace("%{", "%&#123;")


def excerpt(text: str, length: int = 120) -> str:
    flat = " ".join(text[: 4 * length].split())
    return flat if len(flat) <= length and len(text) <= 4 * length else flat[:length] + "…"


def percent(interval: Interval | None) -> str:
    return f"{interval.value:.0%} ({interval.low:.0%} to {interval.high:.0%})" if interval else "not known"
