"""Watching work that runs in another process."""

from collections.abc import Callable

import streamlit as st

from reviewer.language import _
from reviewer.store.jobs import Job, Status
from reviewer.ui import session
from reviewer.ui.text import notice
from reviewer.ui.words import stage_name


def watch_scan() -> None:
    workspace = session.workspace()
    watch(workspace.scanning, workspace.files.version)


def watch(job: Job, published: Callable[[], object]) -> None:
    """A progress bar while the job runs. The page reruns when it ends, or when `published()` changes."""
    with st.container():  # Always there, so that what follows keeps its place, and its state, when the job ends.
        if (status := job.status()) and status.active:
            _bar(job, published, published())


def outcome(job: Job) -> None:
    """Why the last run did not finish, if it didn't."""
    if (status := job.status()) and status.state in ("failed", "cancelled"):
        notice(_(status.error), "error" if status.state == "failed" else "warning")


@st.fragment(run_every=0.5)
def _bar(job: Job, published: Callable[[], object], shown: object) -> None:
    status = job.status()
    if not status or not status.active or published() != shown:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.progress(min(status.done / max(status.total, 1), 1.0), _describe(status), width="stretch")
        st.button(_("Cancel"), on_click=job.cancel)


def _describe(status: Status) -> str:
    stage, seconds = stage_name(status.stage), status.seconds_left
    if seconds is None:
        return f"{stage}…"
    share = status.done / status.total
    if seconds > 90:
        return _("{stage}: {share:.0%}, about {minutes:.0f} min left", stage=stage, share=share, minutes=seconds / 60)
    return _("{stage}: {share:.0%}, about {seconds:.0f} s left", stage=stage, share=share, seconds=max(seconds, 1))
