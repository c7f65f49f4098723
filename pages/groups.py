"""See what is connected, overrule what is removed, and choose what to keep."""

import streamlit as st

from reviewer.grouping.keep_change import unusable
from reviewer.language import later
from reviewer.ui import session
from reviewer.ui.groups.history import all_actions
from reviewer.ui.groups.keep_rule import keep_rule
from reviewer.ui.groups.overview import browse_groups
from reviewer.ui.tabs import show_tabs
from reviewer.ui.text import notice

result = session.result()
if cause := unusable(result):
    notice(cause, "error")
    keep_rule(result)
    st.stop()

views = {later("Groups"): browse_groups, later("What to keep"): keep_rule, later("Actions"): all_actions}
show_tabs(views, "groups tab", result)
