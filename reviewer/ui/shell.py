"""The frame around every page: navigation, the labeller's name, and errors."""

from pathlib import Path

import streamlit as st

from reviewer.errors import cause_of
from reviewer.scanning.run import start_scan
from reviewer.store.scan_files import DamagedScan
from reviewer.ui import session
from reviewer.ui.corpus.form import scan_form
from reviewer.ui.corpus.progress import outcome, watch_scan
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

_rebuilt: set[bytes | None] = set()


def main() -> None:
    st.set_page_config(page_title="reviewer", page_icon=":material/difference:", layout="wide")
    st.html(Path(__file__).with_name("shell.css"))
    pages = [
        st.Page(session.page_path(name), title=title, icon=f":material/{icon}:", default=name == "corpus")
        for name, (title, icon) in PAGES.items()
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
    try:
        page.run()
    except DamagedScan as damage:
        _rebuild(damage)


def show_error(error: Exception) -> bool:
    """A cause that the user can act on is a message, never a traceback."""
    if cause := cause_of(error):
        notice(cause, "error")
    return bool(cause)


def _rebuild(damage: DamagedScan) -> None:
    """Scan again unasked, but only once: if that fails, or the inputs have changed, the user chooses the files."""
    workspace, record = session.workspace(), damage.record
    if (status := workspace.scanning.status()) and status.active:
        notice("The stored scan is being rebuilt. Labels and decisions are kept.")
    elif record and (version := workspace.files.version()) not in _rebuilt:
        _rebuilt.add(version)
        start_scan(workspace, record.inputs, record.asked, record.settings, record.engine_file)
        st.rerun()
    else:
        notice(str(damage), "error")
        outcome(workspace.scanning)
        scan_form(record)
