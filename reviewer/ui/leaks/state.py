"""The workspace's latest leak search, shared by all tabs."""

from functools import lru_cache

import streamlit as st

from reviewer.leaks.result import LeakResult
from reviewer.leaks.run import leak_job, start_search
from reviewer.leaks.stored import DamagedSearch, Searched, SearchFiles
from reviewer.store.workspace import Workspace
from reviewer.ui import session

_rebuilt: set[bytes | None] = set()


def version() -> bytes | None:
    return SearchFiles(session.workspace().path).version()


def latest_leaks() -> LeakResult:
    """Made again when a search is published or anything is decided."""
    place = session.workspace()
    return _result(place, version(), place.log.revision())


def rebuilding(damage: DamagedSearch) -> bool:
    """Whether a search is under way. One is started unasked, but only once."""
    place = session.workspace()
    if (status := leak_job(place).status()) and status.active:
        return True
    if damage.request and version() not in _rebuilt:
        _rebuilt.add(version())
        start_search(place, damage.request)
        st.rerun()
    return False


@lru_cache(maxsize=1)
def _result(place: Workspace, version: bytes | None, revision: str) -> LeakResult:
    return LeakResult.of(place, _searched(place, version))


@lru_cache(maxsize=1)
def _searched(place: Workspace, version: bytes | None) -> Searched | None:
    return SearchFiles(place.path).load()
