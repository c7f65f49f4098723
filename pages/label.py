"""Judge pairs by keyboard."""

import streamlit as st

from reviewer.ui import session
from reviewer.ui.labelling.history import past_labels
from reviewer.ui.labelling.queue import label_queue
from reviewer.ui.labelling.shared import shared_pair
from reviewer.ui.labelling.team import team

if address := st.query_params.get("pair"):
    shared_pair(address)
    st.stop()

queue, past, people = st.tabs(["Queue", "Past labels", "Labellers"], key="label tab", on_change="rerun")
with queue:
    if queue.open:
        session.result()
        label_queue()
with past:
    if past.open:
        past_labels()
with people:
    if people.open:
        team()
