import pytest
from streamlit.testing.v1 import AppTest
from support.matching import frame_scan

from reviewer.ui import session


def tab(name):
    from importlib import import_module

    import streamlit as st

    from reviewer import ReviewerError
    from reviewer.ui import session

    try:
        getattr(import_module(f"reviewer.ui.exporting.{name}"), name)(session.result())
    except ReviewerError as error:
        st.error(error)


@pytest.mark.parametrize("texts", [[], ["one row"], ["the same"] * 4, ["north", "east", "south", "west"]])
def test_every_tab_shows_the_smallest_corpora_or_says_why_not(texts, monkeypatch):
    result = frame_scan(texts, split=["train", "test", "train", "train"][: len(texts)])
    monkeypatch.setattr(session, "_served", [result.workspace])
    monkeypatch.setattr("reviewer.ui.exporting.audit.deck", lambda *arguments, **options: None)  # Needs a browser.
    refused = {"splits": len(set(texts)) < 3, "audit": len(texts) < 2, "look_up": not texts}
    for name in ("export", "splits", "audit", "ablation", "look_up"):
        page = AppTest.from_function(tab, args=[name], default_timeout=60).run()
        if name == "look_up":
            page.text_input[0].input("0").run()
        assert not page.exception
        assert bool(page.error) == refused.get(name, False), name
