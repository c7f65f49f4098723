"""The app's pages and tabs without a browser."""

from streamlit.testing.v1 import AppTest

from reviewer.store.workspace import Workspace
from reviewer.ui import session, shell
from reviewer.ui.deck import deck

# As the server does it: a cause is a notice, and anything else stays an exception.
SCRIPT = """
from unittest.mock import patch
import streamlit as st
from reviewer.ui import shell
try:
    with patch.object(type(st.context), "cookies", {}):
        shell.main()
except Exception as error:
    if not shell.show_error(error):
        raise
"""
TAB_KEYS = {"label": "label tab", "calibrate": "calibrate tab", "groups": "groups tab", "export": "export tab"}


def open_screen(workspace, page="corpus", **query):
    session.use(Workspace(workspace))
    deck._component.cache_clear()  # Each test app has a registry of its own.
    screen = AppTest.from_string(SCRIPT, default_timeout=240).run()
    screen.switch_page(session.page_path(page)).query_params = query
    return rerun(screen)


def rerun(screen):
    """Runs the screen, or the widget's screen, and sees that it shows no traceback."""
    screen = screen.run()
    assert not screen.exception, [(each.message, each.stack_trace[-3:]) for each in screen.exception]
    return screen


def show_tab(screen, key, label):
    screen.session_state[key] = label
    rerun(screen)
    assert next(tab for tab in screen.tabs if tab.label == label).children
    return screen


def notices(screen, tone="error"):
    return [each.proto.body for each in screen.get("html") if f'class="notice {tone}"' in each.proto.body]


def every_screen(workspace):
    """Yields each page and tab by name, once it is on screen."""
    from reviewer.ui.leaks.form import TAB

    screen = open_screen(workspace)
    for page in shell.PAGES:
        yield page, rerun(screen.switch_page(session.page_path(page)))
        for label in [tab.label for tab in screen.tabs][1:]:
            yield f"{page}: {label}", show_tab(screen, TAB_KEYS.get(page, TAB), label)
