"""Mounting the deck. Streamlit's own shortcut buttons label the wrong pair under fast typing; this does not."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st

from reviewer.language import current, translate
from reviewer.store.log import text_key
from reviewer.ui import language_switch, session
from reviewer.ui.deck.words import words

Card = dict[str, Any]
"""What the browser shows and answers about:

- `id`, and `subject`, which comes back with the answer;
- `heads`: for each side, a `title` and a list of `facts`;
- `rows`, as `cards.shown_rows` makes them, and `source`, the query for more of them;
- `scores`, hidden until asked for; and optionally a `link` to share, `remark`, `answer` and `note`.
"""


class Choice(NamedTuple):
    value: str
    title: str


def deck(
    cards: Sequence[Card],
    choices: Sequence[Choice],
    *,
    key: str,
    kind: str,
    context: dict[str, Any],
    advance: bool = True,
    empty: str = "",
) -> None:
    """Show the first card, with keys 1, 2, ... for the choices.

    An answer goes to the handler for `kind` in `outbox.py`, with the card's subject and `context`. The script
    reruns when answers have been stored. With `advance` off, the one card stays and shows its answer.
    """
    data = _common() | {
        "cards": list(cards),
        "choices": [{"value": value, "title": translate(title)} for value, title in choices],
        "kind": kind,
        "context": context,
        "advance": advance,
        "empty": empty,
    }
    _component()(key=key, data=data, on_stored_change=lambda: None)


def showing(key: str) -> str | None:
    """The `pair` of the card that a deck last reported on screen."""
    return ((st.session_state.get(key) or {}).get("stored") or {}).get("showing")


def deliver_outbox() -> None:
    """On every page: sends answers that are not yet saved, and says so while there are any."""
    _component()(key="outbox", data=_common(), width="content")


def _common() -> dict[str, Any]:
    return {
        "workspace": text_key(str(session.workspace().path)),
        "who": session.who(),
        "cookies": {session.NAME_COOKIE: session.who()} | language_switch.cookies(),
        "language": current(),
        "words": words(),
    }


@cache
def _component() -> Any:
    def read(*names: str) -> str:
        return "\n".join(Path(__file__).with_name(name).read_text("utf-8") for name in names)

    return st.components.v2.component("deck", css=read("deck.css"), js=read("outbox.js", "card.js", "deck.js"))
