"""The workspace's latest leak search, shared by all tabs."""

from functools import lru_cache

from reviewer.leaks.result import LeakResult
from reviewer.leaks.stored import Searched, SearchFiles
from reviewer.store.workspace import Workspace
from reviewer.ui import session


def version() -> bytes | None:
    return SearchFiles(session.workspace().path).version()


def latest_leaks() -> LeakResult:
    """Made again when a search is published or anything is decided."""
    place = session.workspace()
    return _result(place, version(), place.log.revision())


@lru_cache(maxsize=1)
def _result(place: Workspace, version: bytes | None, revision: str) -> LeakResult:
    return LeakResult.of(place, _searched(place, version))


@lru_cache(maxsize=1)
def _searched(place: Workspace, version: bytes | None) -> Searched | None:
    return SearchFiles(place.path).load()
