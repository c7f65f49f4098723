"""See what is connected, overrule what is removed, and choose what to keep."""

import streamlit as st

from reviewer.grouping.keep_change import unusable
from reviewer.ui import session
from reviewer.ui.groups.history import all_actions
from reviewer.ui.groups.keep_rule import keep_rule
from reviewer.ui.groups.overview import browse_groups
from reviewer.ui.text import notice

result = session.result()
if cause := unusable(result):
    notice(cause, "error")
    keep_rule(result)
    st.stop()

views = {"Groups": browse_groups, "What to keep": keep_rule, "Actions": all_actions}
for tab, view in zip(st.tabs(list(views), key="groups tab", on_change="rerun"), views.values(), strict=True):
    with tab:
        if tab.open:
            view(result)
