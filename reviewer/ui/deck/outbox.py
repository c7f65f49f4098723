"""The server's end of the outbox: answers from the browser become entries in the log."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from reviewer.leaks import verdicts
from reviewer.store.labels import keyed_entry
from reviewer.store.log import UNDO, Entry
from reviewer.ui.deck.texts import find_text

Answer = dict[str, Any]
"""`op`, `kind`, `who`, `value`, `note`, the card's `subject` and the deck's `context`."""


def entry_for(answer: Answer) -> Entry:
    """Under the browser's own id for the answer, so that one sent twice is stored once."""
    return replace(HANDLERS[answer["kind"]](answer), op=plain(answer["op"]), who=plain(answer["who"]))


def plain(value: object) -> str:
    """A browser's string can hold half a character, which SQLite refuses."""
    return str(value).encode(errors="replace").decode()


def checked_key(key: str) -> str:
    if not re.fullmatch("[0-9a-f]{16}", key):
        raise ValueError("not a text's key")
    return key


def _label(answer: Answer) -> Entry:
    key, context = (checked_key(answer["subject"]["a"]), checked_key(answer["subject"]["b"])), answer["context"]
    entry = keyed_entry(
        key, answer["value"], "", plain(answer["note"]), plain(context["queue"]), bool(context.get("settles"))
    )
    return replace(entry, texts=[text for text in map(find_text, key) if text is not None])


def _verdict(answer: Answer) -> Entry:
    shown = verdicts.Shown.from_json(answer["subject"])
    return verdicts.verdict_entry(shown, answer["value"], note=plain(answer["note"]))


def _undo(answer: Answer) -> Entry:
    return Entry(UNDO, {"op": plain(answer["value"])})


HANDLERS: dict[str, Callable[[Answer], Entry]] = {"label": _label, verdicts.KIND: _verdict, UNDO: _undo}
