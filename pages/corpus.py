"""Choose a corpus and scan it, then see what the scan found."""

import streamlit as st

from reviewer.language import _
from reviewer.ui import session
from reviewer.ui.corpus import overview
from reviewer.ui.corpus.form import scan_form
from reviewer.ui.corpus.progress import outcome
from reviewer.ui.language_switch import sticky

result = session.latest_result()
outcome(session.workspace().scanning)
if result is None:
    st.markdown(_("Find exact copies, small edits and paraphrases in Chinese and English text. Start with your files."))
    scan_form(None)
else:
    overview.funnel(result)
    overview.next_step(result)
    if result.candidates.size:
        overview.distributions(result)
    overview.blind_spots(result)
    key = f"rescan {st.session_state.get('scans started', 0)}"  # A new key closes it when a scan starts.
    with (rescan := st.expander(_("Scan again, or scan other files"), key=sticky(key), on_change="rerun")):
        if rescan.open:
            st.caption(_("Labels and other decisions are kept, and apply wherever their texts are found."))
            scan_form(result.scan.record)
