"""Checking a policy after it is set: audits, drift, the regression set, and its history."""

from pathlib import Path

import streamlit as st

from reviewer.calibration import audits, regression
from reviewer.deciding.policy import Policy
from reviewer.results.result import Result
from reviewer.store import policies
from reviewer.ui import session
from reviewer.ui.files import uploaded
from reviewer.ui.text import excerpt, notice
from reviewer.ui.waiting import waiting

_PURPOSES = {
    "audit": ("Audit", f"{audits.SIDE} removed and {audits.SIDE} kept candidates, drawn at random and labelled blind."),
    "drift": ("Drift", "For a saved policy on a new batch: a fresh sample from either side of the thresholds."),
}


def audit_panels(result: Result) -> None:
    for column, (purpose, (title, about)) in zip(st.columns(2, border=True), _PURPOSES.items(), strict=True):
        with column:
            st.subheader(title, anchor=False)
            st.caption(about)
            found = audits.audit(result, purpose)
            if found and not found.current:
                notice("The policy has changed since this sample was drawn.", "warning")
            if found and found.diagnosis:
                notice(found.diagnosis)
                st.markdown("\n".join(f"- {finding}" for finding in found.findings))
            elif found:
                session.link("label", f"Label the {len(found.queue)} pairs that are left", queue=purpose)
            label = "Draw a new sample" if found else "Draw a sample"
            if st.button(label, key=f"draw {purpose}"):
                audits.draw(result, purpose, session.who())
                st.rerun()


def regression_set(result: Result) -> None:
    workspace = result.workspace
    st.markdown(
        "Scores every stored label afresh, and lists the verdicts that got worse. `reviewer check` does this in CI."
    )
    if st.button("Replay the labels", type="primary"):
        with waiting("Replaying") as progress:
            st.session_state["check"] = workspace.log.revision(), regression.check(workspace, progress)
    revision, found = st.session_state.get("check", (None, None))
    if revision != workspace.log.revision():
        return
    since = (
        f"{len(found.worse):,} got worse and {found.better:,} better since {found.baseline[:10]}."
        if found.baseline
        else "There is no baseline yet."
    )
    notice(
        f"{found.agreeing:,} of {found.pairs:,} verdicts match their labels. {since}",
        "error" if found.worse else "success",
    )
    if found.worse:
        st.dataframe(
            [each._replace(a=excerpt(each.a), b=excerpt(each.b))._asdict() for each in found.worse[:1000]],
            hide_index=True,
        )
    st.button("Accept as the baseline", on_click=regression.accept, args=[workspace.log, found, session.who()])


def policy_history(result: Result) -> None:
    log = result.workspace.log
    with st.container(horizontal=True):
        st.download_button(
            "Save the policy",
            lambda: policies.file_text(log),
            "policy.json",
            icon=":material/download:",
            on_click="ignore",
        )
        with st.popover("Load a saved policy", icon=":material/upload:"):
            if (upload := st.file_uploader("A policy.json from another workspace")) and st.button("Apply it"):
                result.adopt(policies.read_file(Path(uploaded(upload))), session.who())
                st.rerun()
        cautious = result.with_policy(Policy(keep=result.policy.keep))
        st.button("Back to the cautious default", on_click=cautious.apply, args=["the cautious default", session.who()])
    rows = [
        {
            "when": each.at[:16].replace("T", " "),
            "who": each.who,
            "how": each.reason,
            "policy": f"{each.policy.describe()} {each.policy.keep.describe()}",
        }
        for each in reversed(policies.history(log))
    ]
    if rows:
        st.dataframe(rows[:1000], hide_index=True)
    else:
        st.caption("The policy has never been changed.")
