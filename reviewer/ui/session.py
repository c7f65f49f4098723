"""What every page starts from: the workspace, its latest result, and who is looking."""

from contextlib import suppress
from functools import lru_cache
from importlib.resources import files
from urllib.parse import unquote

import streamlit as st

from reviewer.language import _
from reviewer.results.result import Result
from reviewer.store.labels import Labelled, labelled_pairs
from reviewer.store.log import local_user
from reviewer.store.scan_files import DamagedScan
from reviewer.store.workspace import Workspace

NAME_COOKIE = "reviewer-name"

_served: list[Workspace] = []


def use(workspace: Workspace) -> None:
    _served[:] = [workspace]


def workspace() -> Workspace:
    return _served[0]


def latest_result() -> Result | None:
    """Shared by all tabs, and made again when a scan is published or anything is decided."""
    place = workspace()
    version = place.files.version()
    return _result(place, version, place.log.revision()) if version is not None else None


def result() -> Result:
    """The latest result. Without a scan, the page ends here with the way to one."""
    found = latest_result()
    if found is None:
        st.info(_("Nothing has been scanned yet."))
        link("corpus", _("Scan a corpus"))
        st.stop()
    return found


def labelled() -> list[Labelled]:
    """Every labelled pair, latest last. Labels need no scan."""
    with suppress(DamagedScan):
        if found := latest_result():
            return found.decisions.all_labelled()
    return labelled_pairs(workspace().log)


def who() -> str:
    return st.session_state.get("who", "").strip() or remembered_name()


def remembered_name() -> str:
    return unquote(st.context.cookies.get(NAME_COOKIE, "")) or local_user()


def page_path(name: str) -> str:
    return str(files("reviewer.pages").joinpath(f"{name}.py"))


def link(page: str, label: str, **query: str) -> None:
    st.page_link(page_path(page), label=label, icon=":material/arrow_forward:", query_params=query)


@lru_cache(maxsize=1)
def _result(place: Workspace, version: bytes, revision: str) -> Result:
    return Result.of(place)
