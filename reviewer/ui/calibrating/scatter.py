"""Jaccard against a second score: all candidates as a density, labelled ones as points, and the verdict regions."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from reviewer.deciding.policy import Policy
from reviewer.deciding.verdicts import NAMES, NONE
from reviewer.language import _, later, translate
from reviewer.results.distributions import CENTRES, density
from reviewer.results.result import Result
from reviewer.ui import charts
from reviewer.ui.scores import TITLES

RULES_OF_THUMB = {"jaccard": (0.5,), "cosine": (0.7, 0.8, 0.9), "containment": ()}

_MOST_LABELLED, _MOST_UNLABELLED = 1000, 300  # Every point is drawn again when a threshold moves.
_EDGE = 1.03


def scatter(result: Result, score: str, dragging: bool) -> go.Figure:
    """Each point carries its pair key. Pairs with no cosine lie along the bottom."""
    counts = density(result.scan, score)
    bottom = max(CENTRES[counts.any(axis=1).argmax()] - 0.06, -0.03)
    cloud = {
        "type": "heatmap",
        "x": CENTRES,
        "y": CENTRES,
        "z": np.log1p(counts).astype(np.float32),
        "colorscale": [[0, "rgba(128,128,128,0)"], [1, "rgba(128,128,128,0.6)"]],
        "showscale": False,
        "hoverinfo": "skip",
    }
    points = [_points(result, score, code, bottom + 0.015) for code in (NONE, 0, 1, 2)]
    shapes = [
        *_regions(result.policy, score),
        *rules_of_thumb(result, "jaccard", "x"),
        *rules_of_thumb(result, score, "y"),
    ]
    return charts.figure(
        [cloud, *points],
        "Jaccard",
        translate(TITLES[score]),
        height=430,
        xaxis={"range": [-0.02, _EDGE], "showgrid": False, "zeroline": False},
        yaxis={"range": [bottom, 1.02], "showgrid": False},
        shapes=shapes,
        dragmode="select" if dragging else "pan",
    )


def rules_of_thumb(result: Result, score: str, axis: str) -> list[dict[str, Any]]:
    """Jaccard's is for shingles of three."""
    applies = score != "jaccard" or result.scan.record.settings.shingle_size == 3
    return [charts.line(axis, value, faint=True) for value in RULES_OF_THUMB[score] * applies]


def _points(result: Result, score: str, code: int, missing: float) -> dict[str, Any]:
    rows = np.flatnonzero(result.labels == code)
    most = _MOST_UNLABELLED if code == NONE else _MOST_LABELLED
    spread = rows[:: len(rows) // most + 1]  # They are in digest order, so this is random.
    pairs = result.candidates.take(spread)
    name = later("unlabelled") if code == NONE else NAMES[code]
    marker = {"color": charts.COLOURS.get(name, charts.FAINT), "symbol": charts.SYMBOLS.get(name, "circle")}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": _(name),
        "x": pairs.jaccard.astype(np.float32),
        "y": np.nan_to_num(getattr(pairs, score), nan=missing).astype(np.float32),
        "customdata": [[str(key)] for key in pairs.keys.tolist()],
        "marker": marker | {"size": 4 if code == NONE else 8},
        "unselected": {"marker": {"opacity": 0.7}},
        "hovertemplate": "%{x:.2f}, %{y:.2f}",
    }


def _regions(policy: Policy, score: str) -> list[dict[str, Any]]:
    """Each is an L along the top and right edges."""
    x, y = policy.jaccard or 2, (score == "cosine" and policy.cosine) or 2
    similar = min(policy.similar_jaccard or 2, x), min(getattr(policy, f"similar_{score}") or 2, y)
    paths = {
        "similar": f"M {similar[0]},-1 V {similar[1]} H -1 V {y} H {x} V -1 Z",
        "duplicate": f"M {x},-1 V {y} H -1 V 2 H 2 V -1 Z",
    }
    return [
        {
            "type": "path",
            "path": path,
            "name": _("verdict {name}", name=_(name)),
            "showlegend": True,
            "layer": "below",
            "fillcolor": charts.COLOURS[name],
            "opacity": 0.18,
            "line": {"width": 2 if name == "duplicate" else 0, "color": charts.COLOURS[name]},
        }
        for name, path in paths.items()
    ]
