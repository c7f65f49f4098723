"""Moving thresholds by hand, and seeing at once what they would do."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from reviewer.calibration import evidence
from reviewer.calibration.certification import stored_target
from reviewer.calibration.samples import pilot
from reviewer.deciding.policy import Policy
from reviewer.deciding.verdicts import NAMES
from reviewer.language import _
from reviewer.results.blind_spots import below_floors
from reviewer.results.distributions import second_score
from reviewer.results.result import Result
from reviewer.ui import charts, session
from reviewer.ui.binding import bound
from reviewer.ui.calibrating.scatter import rules_of_thumb
from reviewer.ui.calibrating.selection import selectable_scatter
from reviewer.ui.scores import distribution
from reviewer.ui.text import notice

_OFF = "off"
_STEPS = [step / 100 for step in range(5, 101)]


def draft(result: Result) -> Result:
    """The result under the thresholds being tried, which last until the stored policy changes."""
    based_on, policy = st.session_state.get("draft", (None, None))
    return result.with_policy(policy) if based_on == result.policy and policy != result.policy else result


@st.fragment
def thresholds() -> None:
    result = session.result()
    tried, score = draft(result), second_score(result.scan)
    controls, plot = st.columns([1, 2.4], gap="large")
    with controls:
        _controls(tried.policy, score)
        for spot in below_floors(tried.scan, tried.policy):
            if spot not in below_floors(result.scan, result.policy):  # Those are at the top of the page.
                notice(spot.message, "warning")
    with plot:
        _effect(result, tried)
        selectable_scatter(tried, score)
    if not len(evidence.judged(tried)):
        notice(_("Label some pairs to see how these thresholds agree with you."))
        return
    left, middle, right = st.columns([1, 1, 0.9])
    for column, name in ((left, "jaccard"), (middle, score)):
        with column:
            _by_label(tried, name)
    with right:
        _confusion(tried)


def _try(name: str, value: object) -> None:
    """Change one of the draft's fields."""
    result = session.result()
    changes: dict[str, Any] = {name: None if value == _OFF else value}
    st.session_state["draft"] = result.policy, replace(draft(result).policy, **changes)


def _controls(policy: Policy, score: str) -> None:
    with st.container(horizontal=True):
        precision = stored_target(session.workspace().log)
        st.button(
            _("Suggest for removal"),
            on_click=_suggest,
            args=["removal", precision],
            help=_("Precision first: an estimated {precision:.0%}.", precision=precision),
        )
        st.button(
            _("For screening"),
            on_click=_suggest,
            args=["screening", evidence.SCREENING_RECALL],
            help=_("Recall first: an estimated {recall:.0%}, with no guard.", recall=evidence.SCREENING_RECALL),
        )
    if said := st.session_state.pop("suggestion", None):
        st.caption(said)
    _slider(_("Duplicate from Jaccard"), "jaccard", policy)
    if score == "cosine":
        _slider(_("or from cosine"), "cosine", policy)
    for name, label in (
        ("guard", _("Unless a number or negation changes")),
        ("short_guard", _("Unless a short text has any replacement")),
    ):
        on = getattr(policy, name)
        st.checkbox(label, on, **bound(name, on, partial(_try, name)))
    _slider(_("Similar from Jaccard"), "similar_jaccard", policy)
    _slider(
        _("or similar from cosine") if score == "cosine" else _("or similar from containment"),
        f"similar_{score}",
        policy,
    )


def _slider(label: str, name: str, policy: Policy) -> None:
    value = getattr(policy, name)
    st.select_slider(
        label,
        [*sorted({*_STEPS, value or 1.0}), _OFF],
        value or _OFF,
        format_func=lambda step: _(step) if step == _OFF else f"{step:.2f}" if step in _STEPS else f"{step:.3f}",
        **bound(name, value or _OFF, partial(_try, name)),
    )


def _suggest(preset: evidence.Preset, target: float) -> None:
    result = session.result()
    policy, basis = evidence.suggest(draft(result), preset, target)
    if policy:
        st.session_state["draft"] = result.policy, policy
    failed = _(
        "No threshold is estimated to reach {target:.0%}, on {basis}. More labels may help.", target=target, basis=basis
    )
    st.session_state["suggestion"] = (
        _("An estimate from {basis}. It is not certified.", basis=basis) if policy else failed
    )


def _effect(result: Result, tried: Result) -> None:
    estimate, enough = evidence.overall(tried), pilot(tried).enough
    with st.container(horizontal=True):
        st.metric(
            _("Rows removed"),
            f"{tried.rows_removed:,}",
            f"{tried.rows_removed - result.rows_removed:+,}" if tried is not result else None,
            delta_color="off",
        )
        for title, interval in (
            (_("Estimated precision"), estimate.precision),
            (_("Estimated recall"), estimate.recall),
        ):
            known = interval if enough else None
            st.metric(
                title,
                f"{known.value:.0%}" if known else _("not known"),
                _("{low:.0%} to {high:.0%}", low=known.low, high=known.high) if known else None,
                delta_color="off",
                delta_arrow="off",
                help=_(
                    "Of pairs among the candidates, with a {confidence:.0%} interval, from labels drawn at "
                    "random only.",
                    confidence=0.95,
                ),
            )
        with st.container(width="content"):
            if st.button(_("Apply as the policy"), type="primary", disabled=tried is result):
                tried.apply("set by hand", session.who())
                st.rerun()
            st.button(
                _("Discard"),
                on_click=st.session_state.pop,
                args=["draft", None],
                disabled=tried is result,
                type="tertiary",
            )


def _by_label(tried: Result, score: str) -> None:
    threshold = getattr(tried.policy, score, None)
    marks = [*rules_of_thumb(tried, score, "x"), *([charts.line("x", threshold)] if threshold else [])]
    rows = evidence.judged(tried)
    charts.show(
        distribution(getattr(tried.candidates, score)[rows], tried.labels[rows], score, _("labelled pairs"), marks)
    )


def _confusion(tried: Result) -> None:
    counts = evidence.confusion(tried)
    st.markdown(_("**Labels against verdicts**"))
    st.table(
        {_("verdict →"): [_("labelled {label}", label=_(NAMES[label])) for label in (2, 1, 0)]}
        | {_(NAMES[v]): counts[::-1, v].tolist() for v in (2, 1, 0)}
    )
    saved, cost = evidence.guard_effect(tried)
    st.caption(
        _("On these labels the guard stops wrong removals: {saved}; true duplicates: {cost}.", saved=saved, cost=cost)
        if tried.policy.guard or tried.policy.short_guard
        else _(
            "On these labels the guard would stop wrong removals: {saved}; true duplicates: {cost}.",
            saved=saved,
            cost=cost,
        )
    )
