"""The frame around every page: navigation, the labeller's name, and errors."""

from pathlib import Path

import streamlit as st

from reviewer.errors import ReviewerError
from reviewer.scanning.run import start_scan
from reviewer.store.scan_files import DamagedScan
from reviewer.ui import session
from reviewer.ui.corpus.progress import watch_scan
from reviewer.ui.deck.deck import deliver_outbox
from reviewer.ui.text import notice

PAGES = {
    "corpus": ("Corpus", "database"),
    "label": ("Label", "keyboard"),
    "calibrate": ("Calibrate", "tune"),
    "groups": ("Groups", "hub"),
    "leaks": ("Leaks", "plagiarism"),
    "export": ("Export", "download"),
}


def main() -> None:
    st.set_page_config(page_title="reviewer", page_icon=":material/difference:", layout="wide")
    st.html(Path(__file__).with_name("shell.css"))
    pages = [
        st.Page(session.page_path(name), title=title, icon=f":material/{icon}:", default=name == "corpus")
        for name, (title, icon) in PAGES.items()
        if Path(session.page_path(name)).exists()
    ]
    page = st.navigation(pages, position="top")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(page.title, anchor=False, width="stretch")
        deliver_outbox()
        st.session_state.setdefault("who", session.remembered_name())
        st.text_input(
            "Your name", key="who", icon=":material/person:", label_visibility="collapsed", width=170, max_chars=60
        )
    watch_scan()
    page.run()


def show_error(error: Exception) -> bool:
    """A cause that the user can act on is a message, never a traceback."""
    if not isinstance(error, ReviewerError):
        return False
    status = session.workspace().scanning.status()
    if isinstance(error, DamagedScan) and status and status.active:
        notice("The stored scan is damaged, and is being rebuilt. Labels and decisions are kept.", "info")
        return True
    notice(str(error), "error")
    if isinstance(error, DamagedScan) and (record := error.record):
        request = session.workspace(), record.inputs, record.asked, record.settings, record.engine_file
        st.button("Scan again", type="primary", on_click=start_scan, args=request)
    return True
