"""The access token, required of every request: pages, the WebSocket, uploads and downloads."""

import hashlib
import secrets
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_REFUSAL = "This app needs its access token. Open the address that `reviewer serve` printed."


class RequireToken:
    """`?token=` is traded for a cookie and dropped from the address, so that links can be shared without it."""

    def __init__(self, app: ASGIApp, token: str, name: str) -> None:
        self._app, self._token = app, token
        # Browsers share cookies between ports, so each server needs a cookie of its own.
        self._cookie = f"reviewer-{hashlib.sha256(name.encode()).hexdigest()[:12]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = self._app if scope["type"] == "lifespan" else self._handler(HTTPConnection(scope))
        await handler(scope, receive, send)

    def _handler(self, request: HTTPConnection) -> ASGIApp:
        http = request.scope["type"] == "http"
        if http and self._matches(request.query_params.get("token")):
            return self._sign_in(request)
        if self._matches(request.cookies.get(self._cookie)) and _same_origin(request):
            return self._app
        return PlainTextResponse(_REFUSAL, 403) if http else WebSocketClose(1008)

    def _matches(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), self._token.encode())

    def _sign_in(self, request: HTTPConnection) -> Response:
        url = request.url.remove_query_params("token")
        response = RedirectResponse("/" + url.path.lstrip("/\\") + "?" * bool(url.query) + url.query, 303)
        response.set_cookie(self._cookie, self._token, httponly=True, samesite="lax", secure=url.scheme == "https")
        return response


def _same_origin(request: HTTPConnection) -> bool:
    """A page on another local port is sent the cookie too, and must not be able to use it."""
    origin = request.headers.get("origin")
    return origin is None or urlsplit(origin).netloc == request.headers.get("host")
