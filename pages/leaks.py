"""Find benchmark items in a corpus, review the hits, and write the corpus without them."""

import streamlit as st

from reviewer.errors import ReviewerError
from reviewer.language import _, later
from reviewer.leaks.run import leak_job
from reviewer.leaks.stored import DamagedSearch
from reviewer.ui import session
from reviewer.ui.corpus.progress import outcome, watch
from reviewer.ui.leaks import state
from reviewer.ui.leaks.cleaning import export_form
from reviewer.ui.leaks.form import TAB, search_form
from reviewer.ui.leaks.overview import overview
from reviewer.ui.leaks.review import match_list, review_queue, shared_match
from reviewer.ui.leaks.tuning import tuning
from reviewer.ui.tabs import show_tabs
from reviewer.ui.text import notice

job = leak_job(session.workspace())
watch(job, state.version)
outcome(job)
try:
    result = state.latest_leaks()
except ReviewerError as error:
    if isinstance(error, DamagedSearch) and state.rebuilding(error):
        notice(_("The stored leak search is being rebuilt. Verdicts are kept."))
        st.stop()
    if state.version():
        notice(str(error), "error")
    st.markdown(_("Find test items in your training data: copied, edited, reworded or translated."))
    search_form(None)
    st.stop()

if address := st.query_params.get("hit"):
    shared_match(result, address)
    st.stop()

parts = {
    later("Overview"): lambda: overview(result),
    later("Review"): review_queue,
    later("Matches"): match_list,
    later("Thresholds"): lambda: tuning(result),
    later("Export"): lambda: export_form(result),
    later("New search"): lambda: search_form(result.searched.record.request),
}
show_tabs(parts, TAB)
