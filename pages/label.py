"""Judge pairs by keyboard."""

import streamlit as st

from reviewer.language import later
from reviewer.ui.labelling.history import past_labels
from reviewer.ui.labelling.queue import label_queue
from reviewer.ui.labelling.shared import shared_pair
from reviewer.ui.labelling.team import team
from reviewer.ui.tabs import show_tabs

if address := st.query_params.get("pair"):
    shared_pair(address)
    st.stop()

show_tabs({later("Queue"): label_queue, later("Past labels"): past_labels, later("Labellers"): team}, "label tab")
