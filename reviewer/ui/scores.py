"""Charts and notices about scores and the policy, which several pages show."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from reviewer.calibration.standing import standing
from reviewer.deciding.verdicts import NAMES
from reviewer.language import _, joined, later, translate
from reviewer.results.blind_spots import below_floors
from reviewer.results.distributions import BINS, CENTRES, histogram
from reviewer.results.result import Result
from reviewer.ui import charts
from reviewer.ui.text import Tone, notice

TITLES = {"jaccard": "Jaccard", "cosine": later("Cosine"), "containment": later("Containment")}

_STANDINGS: dict[str, tuple[Tone, str]] = {
    "uncalibrated": ("info", later("Uncalibrated.")),
    "estimated": ("warning", later("Estimated.")),
    "certified": ("success", later("Certified.")),
    "stale": ("error", later("Stale.")),
}


def distribution(
    scores: np.ndarray, kinds: np.ndarray, score: str, counted: str, marks: Sequence[dict[str, Any]] = ()
) -> go.Figure:
    """A histogram of one score, stacked by label or verdict."""
    counts = histogram(scores, kinds)
    bars = [
        {
            "type": "bar",
            "name": _(NAMES[code]),
            "x": CENTRES,
            "y": counts[code],
            "width": 0.9 / BINS,
            "marker": {
                "color": charts.COLOURS[NAMES[code]],
                "pattern": {"shape": charts.PATTERNS[NAMES[code]], "size": 5, "fillmode": "overlay", "solidity": 0.15},
            },
        }
        for code in (2, 1, 0)
    ]
    return charts.figure(
        bars, translate(TITLES[score]), counted, barmode="stack", xaxis={"range": [0, 1.01]}, shapes=list(marks)
    )


def policy_notice(result: Result) -> None:
    status = standing(result)
    notice(joined([result.policy.describe(), status.message]), *_STANDINGS[status.kind])
    for spot in below_floors(result.scan, result.policy):
        notice(spot.message, "warning")
