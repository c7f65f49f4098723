"""Starting the app: on loopback, behind a token, with no usage statistics."""

import os
import re
import secrets
import socket
import threading
import tomllib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from importlib.resources import files
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from reviewer.errors import ReviewerError
from reviewer.reading.limits import MAX_UPLOAD_MB
from reviewer.store.workspace import Workspace
from reviewer.ui import session, shell
from reviewer.ui.access import RequireToken
from reviewer.ui.deck.routes import ROUTES

HOST = "127.0.0.1"
FIRST_PORT = 8501


def serve(workspace: Workspace, port: int | None, announce: Callable[[str], None]) -> None:
    """Run until interrupted. `announce` is given the address, with its token, once the app is up."""
    token, port = _token(), _free_port(port)
    session.use(workspace)

    @asynccontextmanager
    async def lifespan(_: Any) -> AsyncIterator[None]:
        threading.Thread(target=announce, args=[f"http://{HOST}:{port}/?token={token}"], daemon=True).start()
        threading.Thread(target=_warm_up, daemon=True).start()
        yield

    app = st.App(
        shell.main,
        routes=ROUTES,
        middleware=[Middleware(RequireToken, token=token, name=f"{workspace.path}:{port}")],
        lifespan=lifespan,
        on_script_error=shell.show_error,
    )
    config = dict(_flattened(tomllib.loads(files("reviewer.theme").joinpath("config.toml").read_text("utf-8"))))
    app.run(config=config | {"server.port": port, "server.maxUploadSize": MAX_UPLOAD_MB})


def _token() -> str:
    token = os.environ.get("REVIEWER_TOKEN") or secrets.token_urlsafe(24)
    if not re.fullmatch(r"[\w-]{16,}", token, re.ASCII):
        raise ReviewerError("REVIEWER_TOKEN must be 16 or more letters, digits, hyphens or underscores.")
    return token


def _free_port(wanted: int | None) -> int:
    for port in range(FIRST_PORT, FIRST_PORT + 100) if wanted is None else [wanted]:
        with suppress(OSError), socket.create_server((HOST, port)) as probe:
            return probe.getsockname()[1]
    raise ReviewerError(f"Port {wanted or FIRST_PORT} is in use or not allowed. Choose another with --port.")


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        yield from _flattened(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]


def _warm_up() -> None:
    """Load what the pages need while the browser starts. Faults are left for the page to report."""
    with suppress(ReviewerError):
        if result := session.latest_result():
            result.summary()
    import_module("reviewer.text.diff").diff("1 a", "2 b")
    import_module("reviewer.statistics.ladder")
