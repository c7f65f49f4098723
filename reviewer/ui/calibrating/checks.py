"""Checking a policy after it is set: audits, drift, the regression set, and its history."""

from pathlib import Path

import streamlit as st

from reviewer.calibration import audits, regression
from reviewer.deciding.policy import Policy
from reviewer.language import _, joined, later, ngettext, translate
from reviewer.results.result import Result
from reviewer.store import policies
from reviewer.ui import session
from reviewer.ui.files import uploaded
from reviewer.ui.text import bullets, excerpt, minute, notice
from reviewer.ui.waiting import waiting

_PURPOSES = {
    "audit": (
        later("Audit"),
        later("{size} removed and {size} kept candidates, drawn at random and labelled blind.", size=audits.SIDE),
    ),
    "drift": (
        later("Drift"),
        later("For a saved policy on a new batch: a fresh sample from either side of the thresholds."),
    ),
}


def audit_panels(result: Result) -> None:
    for column, (purpose, (title, about)) in zip(st.columns(2, border=True), _PURPOSES.items(), strict=True):
        with column:
            st.subheader(translate(title), anchor=False)
            st.caption(translate(about))
            found = audits.audit(result, purpose)
            if found and not found.current:
                notice(_("The policy has changed since this sample was drawn."), "warning")
            if found and found.diagnosis:
                notice(found.diagnosis)
                bullets(found.findings)
            elif found:
                session.link(
                    "label",
                    ngettext("Label the {n} pair that is left", "Label the {n} pairs that are left", len(found.queue)),
                    queue=purpose,
                )
            label = _("Draw a new sample") if found else _("Draw a sample")
            if st.button(label, key=f"draw {purpose}"):
                audits.draw(result, purpose, session.who())
                st.rerun()


def regression_set(result: Result) -> None:
    workspace = result.workspace
    st.markdown(
        _("Scores every stored label afresh, and lists the verdicts that got worse. `reviewer check` does this in CI.")
    )
    if st.button(_("Replay the labels"), type="primary"):
        with waiting(_("Replaying")) as progress:
            st.session_state["check"] = workspace.log.revision(), regression.check(workspace, progress)
    revision, found = st.session_state.get("check", (None, None))
    if revision != workspace.log.revision():
        return
    since = (
        _(
            "{worse:,} got worse and {better:,} better since {baseline}.",
            worse=len(found.worse),
            better=found.better,
            baseline=found.baseline[:10],
        )
        if found.baseline
        else _("There is no baseline yet.")
    )
    notice(
        joined(
            [
                _("{agreeing:,} of {pairs:,} verdicts match their labels.", agreeing=found.agreeing, pairs=found.pairs),
                since,
            ]
        ),
        "error" if found.worse else "success",
    )
    if found.worse:
        st.dataframe(
            [
                {_(name): excerpt(value) if name in ("a", "b") else _(value) for name, value in each._asdict().items()}
                for each in found.worse[:1000]
            ],
            hide_index=True,
        )
    st.button(_("Accept as the baseline"), on_click=regression.accept, args=[workspace.log, found, session.who()])


def policy_history(result: Result) -> None:
    log = result.workspace.log
    with st.container(horizontal=True):
        st.download_button(
            _("Save the policy"),
            lambda: policies.file_text(log),
            "policy.json",
            icon=":material/download:",
            on_click="ignore",
        )
        with st.popover(_("Load a saved policy"), icon=":material/upload:"):
            if (
                upload := st.file_uploader(_("A policy.json from another workspace"), key="checks policy json")
            ) and st.button(_("Apply it")):
                result.adopt(policies.read_file(Path(uploaded(upload))), session.who())
                st.rerun()
        cautious = result.with_policy(Policy(keep=result.policy.keep))
        st.button(
            _("Back to the cautious default"), on_click=cautious.apply, args=["the cautious default", session.who()]
        )
    rows = [
        {
            _("when"): minute(each.at),
            _("who"): each.who,
            _("how"): _(each.reason),
            _("policy"): translate(joined([each.policy.describe(), each.policy.keep.describe()])),
        }
        for each in reversed(policies.history(log))
    ]
    if rows:
        st.dataframe(rows[:1000], hide_index=True)
    else:
        st.caption(_("The policy has never been changed."))
