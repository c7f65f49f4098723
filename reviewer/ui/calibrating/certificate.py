"""The certificate: its target, how far the test has come, and applying what it certified."""

import streamlit as st

from reviewer.calibration.certification import Certification, apply_certificate, certify, set_target, stored_target
from reviewer.calibration.samples import pilot
from reviewer.calibration.standing import standing
from reviewer.results.result import Result
from reviewer.ui import session
from reviewer.ui.text import Tone, notice


def certificate_progress(result: Result) -> Certification:
    found = certify(result)
    if found.in_pilot:
        size = pilot(result).size
        st.progress(1 - found.labels_needed / size, f"Pilot: {size - found.labels_needed} of {size} labelled")
        st.caption(f"Then about 200 more labels test thresholds for a precision of {found.target:.0%}.")
        return found
    tone: Tone = "success" if found.policy else "info" if len(found.queue) else "warning"
    notice(found.advice, tone, found.headline)
    if found.policy and (found.policy.thresholds != result.policy.thresholds or standing(result).kind != "certified"):
        then, now = (int(each.receipts.removed.sum()) for each in (result.with_policy(found.policy), result))
        st.caption(f"{found.policy.describe()} With exact copies and labels, that removes {then:,} rows; now {now:,}.")
        st.button("Apply the certified thresholds", type="primary", on_click=_apply, args=[found.target])
    elif found.policy:
        st.caption("These certified thresholds are the policy.")
        session.link("export", "Export")
    return found


def certificate_panel(result: Result) -> None:
    log = result.workspace.log
    with st.container(border=True):
        target, progress = st.columns([1, 3])
        st.session_state["target"] = stored_target(log)
        target.selectbox(
            "Precision",
            sorted({0.8, 0.85, 0.9, 0.95, 0.98, stored_target(log)}),
            format_func=lambda share: f"{share * 100:g}%",
            key="target",
            on_change=lambda: set_target(log, st.session_state["target"], session.who()),
            help="Choose it before the test starts. Trying several and keeping the best weakens the guarantee, so a "
            "certificate says which attempt it was. A labeller who errs 3% of the time can rarely certify 95%.",
        )
        with progress:
            if len(certificate_progress(result).queue):
                session.link("label", "Label what the test needs", queue="certify")


def _apply(target: float) -> None:
    result = session.result()
    apply_certificate(result, certify(result, target), session.who())
