"""Write the kept rows, splits or ablation arms, and learn why a row went or stayed."""

import streamlit as st

from reviewer.ui import session
from reviewer.ui.exporting.ablation import ablation
from reviewer.ui.exporting.audit import audit
from reviewer.ui.exporting.export import export
from reviewer.ui.exporting.look_up import look_up
from reviewer.ui.exporting.splits import splits
from reviewer.ui.scores import policy_notice

result = session.result()
policy_notice(result)

views = {"Export": export, "Splits": splits, "Audit a split": audit, "Ablation": ablation, "Look up a row": look_up}
for tab, view in zip(st.tabs(list(views), key="export tab", on_change="rerun"), views.values(), strict=True):
    with tab:
        if tab.open:
            view(result)
