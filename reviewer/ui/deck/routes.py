"""The deck's two requests. They bypass Streamlit's reruns, so a slow page never holds up a label."""

from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from reviewer.errors import ReviewerError
from reviewer.language import _, speaking, translate
from reviewer.store.log import text_key
from reviewer.text.diff import diff
from reviewer.ui import session
from reviewer.ui.deck.cards import shown_rows
from reviewer.ui.deck.outbox import checked_key, entry_for
from reviewer.ui.deck.texts import find_text

_MALFORMED = (KeyError, IndexError, TypeError, ValueError)


async def _answers(request: Request) -> Response:
    with speaking(request.query_params.get("language")):
        try:
            return await run_in_threadpool(_store, await request.json())
        except ReviewerError as error:
            return PlainTextResponse(translate(str(error)), 503)
        except _MALFORMED:
            return PlainTextResponse(_("The server can't read this answer."), 400)


def _store(sent: dict[str, Any]) -> Response:
    """Replies only after the commit, and the browser resends until it has a reply."""
    workspace = session.workspace()
    if sent["workspace"] != text_key(str(workspace.path)):
        return PlainTextResponse(_("This address now serves another workspace."), 409)
    workspace.log.append(*map(entry_for, sent["answers"]))
    return JSONResponse({"stored": [answer["op"] for answer in sent["answers"]]})


def _rows(request: Request) -> Response:
    asked = request.query_params
    try:
        a, b = (find_text(checked_key(asked[side])) for side in "ab")
        if a is None or b is None:
            return PlainTextResponse("These texts are no longer in the workspace.", 404)
        if "from" in asked:
            with speaking(asked.get("language")):
                return JSONResponse(shown_rows(diff(a, b), int(asked["from"])))
        row = diff(a, b)[int(asked["row"])]
        return JSONResponse([{"left": row.left, "right": row.right}])
    except _MALFORMED:
        return PlainTextResponse("There is no such row.", 400)


ROUTES = [Route("/deck/answers", _answers, methods=["POST"]), Route("/deck/rows", _rows)]
