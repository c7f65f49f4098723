"""Progress for work that the page itself waits for."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from reviewer.language import _
from reviewer.progress import Progress
from reviewer.ui.words import stage_name


@contextmanager
def waiting(title: str) -> Iterator[Progress]:
    bar = st.progress(0.0, f"{title}…")

    def show(stage: str, done: int, total: int) -> None:
        bar.progress(
            min(done / max(total, 1), 1.0), _("{title}: {stage}…", title=title, stage=stage_name(stage).lower())
        )

    try:
        yield show
    finally:
        bar.empty()
