"""The Groups page's charts. Fates differ in shape, and links in dash, as well as in colour."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from reviewer.grouping.group import Group
from reviewer.grouping.ranking import Ranking
from reviewer.language import _, translate
from reviewer.ui import charts
from reviewer.ui.text import chart_text, excerpt

_HEIGHT = 400
_NAMED_NODES, _CROWDED = 16, 60
_LINES = {
    "duplicate": (charts.FAINT, "solid", 1.5),
    "similar": (charts.COLOURS["similar"], "dot", 1.5),
    "distinct": (charts.COLOURS["distinct"], "dashdot", 2),
}
_HALOS = {"bridge": ("rgba(128, 128, 128, 0.3)", 9), "weakest link": ("rgba(217, 87, 43, 0.4)", 15)}
_FATES = {"kept": ("#21a05a", "circle"), "removed": (charts.COLOURS["duplicate"], "x")}
_HIDDEN = {"visible": False}


def size_chart(found: Ranking) -> go.Figure:
    counts = found.size_counts()
    groups, documents = zip(*counts.values(), strict=True)
    bars = {
        "type": "bar",
        "x": list(counts),
        "y": groups,
        "text": [f"{count:,}" if count else "" for count in groups],
        "textposition": "outside",
        "cliponaxis": False,
        "customdata": documents,
        "hovertemplate": _("{groups} groups, {documents} documents", groups="%{y:,}", documents="%{customdata:,}")
        + "<extra></extra>",
        "marker": {"color": charts.ACCENT},
    }
    return charts.figure([bars], _("documents in a group"), _("groups"), xaxis={"type": "category"})


def graph_chart(group: Group, opened: int) -> go.Figure:
    """The point in the middle of each link carries its pair key."""
    pairs = group.result.candidates.take(group.drawn_pairs)
    place = dict(zip(group.texts[group.drawn].tolist(), group.places, strict=True))
    ends = np.array([[place[a], place[b], [np.nan] * 2] for a, b in zip(pairs.a, pairs.b, strict=True)])
    roles, crowded = group.roles(pairs.keys), pairs.size > _CROWDED

    def lines(name: str, **line: Any) -> dict[str, Any]:
        x, y = ends[[name in role for role in roles]].reshape(-1, 2).T
        return {"type": "scatter", "mode": "lines", "name": _(name), "x": x, "y": y, "line": line, "hoverinfo": "skip"}

    x, y = ends[:, :2].mean(axis=1).T
    middles = _points(
        "links",
        x,
        y,
        [
            _("Jaccard {jaccard:.3f}: {role}", jaccard=j, role=translate(role))
            for j, role in zip(pairs.jaccard, roles, strict=True)
        ],
    )
    is_open = pairs.keys == opened
    middles |= {
        "customdata": [[str(key)] for key in pairs.keys.tolist()],
        "marker": {
            "color": [charts.ACCENT if each else "gray" for each in is_open],
            "size": np.where(is_open, 14, 4 if crowded else 7).tolist(),
            "symbol": "diamond",
        },
        "showlegend": False,
    }
    traces = [
        *(lines(name, color=colour, width=width) for name, (colour, width) in _HALOS.items()),
        *(
            lines(name, color=colour, dash=dash, width=width / (1 + 2 * crowded))
            for name, (colour, dash, width) in _LINES.items()
        ),
        middles,
        *(_members(group, fate) for fate in _FATES),
    ]
    reach = np.abs(group.places).max(axis=0).clip(0.6) * 1.25
    x_axis, y_axis = (_HIDDEN | {"range": [-each, each]} for each in reach)
    shown = [trace for trace in traces if len(trace["x"])]
    return charts.figure(shown, "", "", _HEIGHT, xaxis=x_axis, yaxis=y_axis, dragmode="pan")


def heat_map(group: Group) -> go.Figure:
    names, values = _names(group), group.similarities
    cells = {
        "type": "heatmap",
        "z": values,
        "text": [[f"{a}<br>{b}" for b in names] for a in names],
        "hovertemplate": "%{text}<br>Jaccard %{z:.3f}<extra></extra>",
        "texttemplate": "%{z:.2f}" * (len(names) <= 10),
        "zmin": min(values.min(), 0.8),
        "zmax": 1,
        "colorscale": [[0, "#eef4fc"], [1, "#174a8c"]],
        "colorbar": {"title": {"text": "Jaccard"}, "thickness": 10},
    }
    ticks = {"tickvals": list(range(len(names))), "ticktext": names, "showticklabels": len(names) <= 25}
    return charts.figure([cells], "", "", _HEIGHT, xaxis=ticks, yaxis=ticks | {"autorange": "reversed"})


def _members(group: Group, fate: str) -> dict[str, Any]:
    scan, rows = group.result.scan, group.faces[group.drawn]
    at = np.flatnonzero(group.result.receipts.removed[rows] == (fate == "removed"))
    copies, names = scan.copies[scan.text_of[rows]], _names(group)
    labels = [names[i] + f" ×{copies[i]:,}" * int(copies[i] > 1) for i in at]
    colour, symbol = _FATES[fate]
    return _points(fate, group.places[at, 0], group.places[at, 1], labels) | {
        "mode": "markers+text" if len(rows) <= _NAMED_NODES else "markers",
        "text": labels,
        "textposition": ["top center" if i % 2 else "bottom center" for i in at],
        "marker": {"color": colour, "symbol": symbol, "size": 15},
    }


def _points(name: str, x: np.ndarray, y: np.ndarray, hover: list[str]) -> dict[str, Any]:
    steady = {"unselected": {"marker": {"opacity": 1}, "textfont": {"color": "gray"}}, "textfont": {"color": "gray"}}
    points = {"type": "scatter", "mode": "markers", "name": _(name), "x": x, "y": y}
    return points | steady | {"hovertext": hover, "hoverinfo": "text"}


def _names(group: Group) -> list[str]:
    return [chart_text(excerpt(group.name(text), 28)) for text in group.texts[group.drawn]]
