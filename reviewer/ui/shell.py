"""The frame around every page: navigation, the language, the labeller's name, and errors."""

from pathlib import Path

import streamlit as st

from reviewer import language
from reviewer.errors import cause_of
from reviewer.language import _, later, translate
from reviewer.run import start_scan
from reviewer.store.database import DamagedDatabase, restored_message
from reviewer.store.scan_files import DamagedScan
from reviewer.ui import charts, session
from reviewer.ui.binding import save_changes
from reviewer.ui.corpus.form import scan_form
from reviewer.ui.corpus.progress import outcome, watch_scan
from reviewer.ui.deck.deck import deliver_outbox
from reviewer.ui.language_switch import language_switch, session_language
from reviewer.ui.text import notice

PAGES = {
    "corpus": (later("Corpus"), "database"),
    "label": (later("Label"), "keyboard"),
    "calibrate": (later("Calibrate"), "tune"),
    "groups": (later("Groups"), "hub"),
    "leaks": (later("Leaks"), "plagiarism"),
    "export": (later("Export"), "download"),
}

_rebuilt: set[bytes | None] = set()


def main() -> None:
    language.follow(session_language)
    st.set_page_config(page_title="reviewer", page_icon=":material/difference:", layout="wide")
    st.html(Path(__file__).with_name("shell.css"))
    pages = [
        st.Page(session.page_path(name), title=translate(title), icon=f":material/{icon}:", default=name == "corpus")
        for name, (title, icon) in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(page.title, anchor=False, width="stretch")
        deliver_outbox()
        charts.catch_quick_clicks()
        language_switch()
        st.session_state.setdefault("who", session.remembered_name())
        st.text_input(
            _("Your name"), key="who", icon=":material/person:", label_visibility="collapsed", width=170, max_chars=60
        )
    save_changes()
    with st.container():  # Always there, so that the page keeps its place.
        if backup := st.session_state.pop("restored", None):
            notice(restored_message(backup), "success")
    watch_scan()
    try:
        page.run()
    except DamagedScan as damage:
        _rebuild(damage)


def show_error(error: Exception) -> bool:
    """A cause that the user can act on is a message, never a traceback."""
    if cause := cause_of(error):
        notice(cause, "error")
    if isinstance(error, DamagedDatabase) and session.workspace().log.database.backups():
        st.button(_("Restore the latest backup"), type="primary", key="restore", on_click=_restore)
    return bool(cause)


def _restore() -> None:
    st.session_state["restored"] = session.workspace().log.database.restore()


def _rebuild(damage: DamagedScan) -> None:
    """Scan again unasked, but only once: if that fails, or the inputs have changed, the user chooses the files."""
    workspace, record = session.workspace(), damage.record
    if (status := workspace.scanning.status()) and status.active:
        notice(_("The stored scan is being rebuilt. Labels and decisions are kept."))
    elif record and (version := workspace.files.version()) not in _rebuilt:
        _rebuilt.add(version)
        start_scan(workspace, record.inputs, record.asked, record.settings, record.engine_file)
        st.rerun()
    else:
        notice(str(damage), "error")
        outcome(workspace.scanning)
        scan_form(record)
