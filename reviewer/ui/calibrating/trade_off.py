"""Precision and recall against each threshold, and by language and length."""

from typing import Any, Literal

import numpy as np
import streamlit as st

from reviewer.calibration import evidence
from reviewer.calibration.samples import pilot
from reviewer.calibration.standing import standing
from reviewer.language import _
from reviewer.results.distributions import second_score
from reviewer.results.result import Result
from reviewer.statistics.estimates import Interval
from reviewer.ui import charts, session
from reviewer.ui.calibrating.scatter import rules_of_thumb
from reviewer.ui.scores import TITLES
from reviewer.ui.text import percent

_LINES = {"precision": ("217, 87, 43", "solid"), "recall": ("61, 131, 221", "dash")}


def trade_off(result: Result) -> None:
    drawn = pilot(result)
    if not drawn.enough:
        st.info(_("Estimates need labels that were drawn at random. Imported and hand-picked ones would bias them."))
        session.link("label", _("Label the pilot"), queue="certify")
        return
    st.caption(
        _(
            "Of pairs among the candidates, as one threshold moves and the rest of the policy stays. From "
            "{labelled} labels drawn at random, weighted by stratum; bands are {confidence:.0%} intervals. "
            "Duplicates below the floors are not counted.",
            labelled=drawn.labelled,
            confidence=0.95,
        )
    )
    if standing(result).kind == "certified":
        st.caption(_("These curves leave out the test's labels. For the policy itself, the certificate is surer."))
    scores: list[Literal["jaccard", "cosine"]] = (
        ["jaccard", "cosine"] if second_score(result.scan) == "cosine" else ["jaccard"]
    )
    for column, score in zip(st.columns(len(scores)), scores, strict=True):
        with column:
            _curves(result, score)
    st.subheader(_("By language and length"), anchor=False)
    rows = [
        {
            _("pairs"): _(name),
            _("candidates"): count,
            _("verdict duplicate"): estimate.accepted,
            _("of those, sampled"): estimate.sampled,
            _("precision"): percent(estimate.precision),
            _("recall"): percent(estimate.recall),
        }
        for name, (count, estimate) in evidence.breakdown(result).items()
    ]
    st.dataframe(rows, hide_index=True)
    st.caption(_("Short texts score high more easily, so look at their precision first."))
    session.link("label", _("Label more at random, to narrow the intervals"), queue="sample")


def _curves(result: Result, score: Literal["jaccard", "cosine"]) -> None:
    settings, threshold = result.scan.record.settings, getattr(result.policy, score)
    cuts = np.linspace(settings.floor if score == "jaccard" else settings.cosine_floor, 1, 51)
    estimates = evidence.trade_off(result, score, cuts)
    traces = [trace for name in _LINES for trace in _band(name, cuts, [getattr(each, name) for each in estimates])]
    marks = [*rules_of_thumb(result, score, "x"), *([charts.line("x", threshold, _("policy"))] if threshold else [])]
    axis = {"tickformat": ".0%", "range": [0, 1.02]}
    charts.show(
        charts.figure(
            traces, _("{score} threshold", score=TITLES[score]), "", 320, shapes=marks, yaxis=axis, hovermode="x"
        )
    )


def _band(name: str, cuts: np.ndarray, intervals: list[Interval | None]) -> list[dict[str, Any]]:
    known = [(cut, each) for cut, each in zip(cuts.tolist(), intervals, strict=True) if each]
    x, (colour, dash) = [cut for cut, _each in known], _LINES[name]
    outline = [each.high for _cut, each in known] + [each.low for _cut, each in reversed(known)]
    shared = {"type": "scatter", "mode": "lines"}
    return [
        shared
        | {
            "x": x + x[::-1],
            "y": outline,
            "fill": "toself",
            "fillcolor": f"rgba({colour}, 0.15)",
            "line": {"width": 0},
            "showlegend": False,
            "hoverinfo": "skip",
        },
        shared
        | {
            "x": x,
            "y": [each.value for _cut, each in known],
            "name": _(name),
            "line": {"color": f"rgb({colour})", "dash": dash},
        },
    ]
