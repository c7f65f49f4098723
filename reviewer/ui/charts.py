"""What all charts share. Each of the three values has a colour and a shape, so colour is never the only signal."""

from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st

COLOURS = {"duplicate": "#d9572b", "similar": "#d9a400", "distinct": "#3d83dd"}
SYMBOLS = {"duplicate": "circle", "similar": "diamond", "distinct": "x"}
PATTERNS = {"duplicate": "", "similar": "/", "distinct": "."}
ACCENT, FAINT = "#3d83dd", "rgba(128, 128, 128, 0.55)"


def figure(traces: list[dict[str, Any]], x: str, y: str, height: int = 260, **layout: Any) -> go.Figure:
    """Traces are plain dicts, and are not validated: that would take longer than the rest of a rerun."""
    base = {
        "height": height,
        # Margins that turn out too narrow are widened by drawing everything again.
        "margin": {"l": 66 if y else 10, "r": 10, "t": 40, "b": 62 if x else 10},
        # The theme is added in the browser. The default template is long, and copied twice for every chart.
        "template": {"layout": {"colorway": [ACCENT]}},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "xaxis": {"title": {"text": x, "standoff": 10}} | layout.pop("xaxis", {}),
        "yaxis": {"title": {"text": y, "standoff": 10}} | layout.pop("yaxis", {}),
    }
    return go.Figure({"data": traces, "layout": base | layout}, _validate=False)


def line(axis: str, at: float, label: str = "", faint: bool = False) -> dict[str, Any]:
    """A shape across the whole plot, at one value of the axis `x` or `y`."""
    other = "y" if axis == "x" else "x"
    return {
        "type": "line",
        f"{axis}0": at,
        f"{axis}1": at,
        f"{other}0": 0,
        f"{other}1": 1,
        f"{other}ref": "paper",
        "line": {
            "color": FAINT if faint else COLOURS["duplicate"],
            "width": 1 if faint else 2,
            "dash": "dot" if faint else "dash",
        },
        "label": {
            "text": label,
            "textposition": "start",
            "textangle": 0,
            "xanchor": "left",
            "yanchor": "bottom",
            "font": {"size": 11, "color": "gray"},
        },
    }


def catch_quick_clicks() -> None:
    st.html(
        f"<script>{Path(__file__).with_name('charts.js').read_text('utf-8')}</script>", unsafe_allow_javascript=True
    )


def show(chart: go.Figure, **options: Any) -> Any:
    return st.plotly_chart(chart, config={"displayModeBar": False}, **options)
