"""Turn labels into thresholds, and see what they do."""

import streamlit as st

from reviewer.calibration.separation import warnings
from reviewer.language import _, later
from reviewer.ui import session
from reviewer.ui.calibrating import checks, diagnosis
from reviewer.ui.calibrating.certificate import certificate_panel
from reviewer.ui.calibrating.given_pairs import score_given_pairs
from reviewer.ui.calibrating.thresholds import draft, thresholds
from reviewer.ui.calibrating.trade_off import trade_off
from reviewer.ui.scores import policy_notice
from reviewer.ui.tabs import show_tabs
from reviewer.ui.text import notice

result = session.result()
if not result.scan.pairs.size:
    policy_notice(result)
    st.info(_("The scan found no candidates besides exact copies, so there is nothing to calibrate."))
    session.link("export", _("Export"))
    st.stop()

policy, certificate = st.columns(2)
with policy:
    policy_notice(result)
    for warning in warnings(result):
        notice(warning, "warning")
with certificate:
    certificate_panel(result)

views = {
    later("Thresholds"): thresholds,
    later("Precision and recall"): lambda: trade_off(draft(result)),
    later("Disagreements"): lambda: diagnosis.disagreements(draft(result)),
    later("Other scores"): lambda: diagnosis.other_scores(result),
    later("Audit"): lambda: checks.audit_panels(result),
    later("Regression set"): lambda: checks.regression_set(result),
    later("Score pairs"): lambda: score_given_pairs(result),
    later("History"): lambda: checks.policy_history(result),
}
show_tabs(views, "calibrate tab")
