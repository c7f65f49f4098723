"""Turn labels into thresholds, and see what they do."""

import streamlit as st

from reviewer.calibration.separation import warnings
from reviewer.ui import session
from reviewer.ui.calibrating import checks, diagnosis
from reviewer.ui.calibrating.certificate import certificate_panel
from reviewer.ui.calibrating.given_pairs import score_given_pairs
from reviewer.ui.calibrating.thresholds import draft, thresholds
from reviewer.ui.calibrating.trade_off import trade_off
from reviewer.ui.scores import policy_notice
from reviewer.ui.text import notice

result = session.result()
if not result.scan.pairs.size:
    policy_notice(result)
    st.info("The scan found no candidates besides exact copies, so there is nothing to calibrate.")
    session.link("export", "Export")
    st.stop()

policy, certificate = st.columns(2)
with policy:
    policy_notice(result)
    for warning in warnings(result):
        notice(warning, "warning")
with certificate:
    certificate_panel(result)

views = {
    "Thresholds": thresholds,
    "Precision and recall": lambda: trade_off(draft(result)),
    "Disagreements": lambda: diagnosis.disagreements(draft(result)),
    "Other scores": lambda: diagnosis.other_scores(result),
    "Audit": lambda: checks.audit_panels(result),
    "Regression set": lambda: checks.regression_set(result),
    "Score pairs": lambda: score_given_pairs(result),
    "History": lambda: checks.policy_history(result),
}
for tab, view in zip(st.tabs(list(views), key="calibrate tab", on_change="rerun"), views.values(), strict=True):
    with tab:
        if tab.open:
            view()
