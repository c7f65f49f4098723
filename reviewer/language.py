"""Translation, from the gettext catalogues in `locale/`.

The app calls `_` and `ngettext`, which answer in the reader's language. The core calls `later` and `nlater`, whose
result is English wherever it is cached, logged or exported, until a page passes it to `translate`.
"""

import gettext
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import SupportsInt

ENGLISH = "en"
LANGUAGES = {ENGLISH: "English", "zh": "中文"}
LOCALE = Path(__file__).with_name("locale")

_spoken: ContextVar[str | None] = ContextVar("language", default=None)
_readers: list[Callable[[], str]] = [lambda: ENGLISH]


class Message(str):
    """English text that remembers how it was made, so that it can be made again in another language."""

    forms: tuple[str, ...]
    values: dict[str, object]

    def said_in(self, catalogue: gettext.NullTranslations) -> str:
        values = {name: _said(value, catalogue) for name, value in self.values.items()}
        if len(self.forms) == 1:
            template = catalogue.gettext(self.forms[0])
        else:
            template = catalogue.ngettext(self.forms[0], self.forms[1], int(values["n"]))  # type: ignore[call-overload]
        return template.format(**values) if values else template


class _Joined(Message):
    separator: str
    parts: list[str]

    def said_in(self, catalogue: gettext.NullTranslations) -> str:
        return str(_said(self.separator, catalogue)).join(str(_said(part, catalogue)) for part in self.parts)


def _(text: str, /, **values: object) -> str:
    return translate(later(text, **values))


def ngettext(singular: str, plural: str, n: SupportsInt, /, **values: object) -> str:
    """The count is the placeholder `n`."""
    return translate(nlater(singular, plural, n, **values))


def later(text: str, /, **values: object) -> str:
    return _message(text, (text,), values)


def nlater(singular: str, plural: str, n: SupportsInt, /, **values: object) -> str:
    return _message(singular if n == 1 else plural, (singular, plural), values | {"n": n})


def joined(parts: Iterable[str], separator: str = " ") -> str:
    """Whole sentences, or the items of a list, without the empty ones. `str.join` would leave them in English."""
    kept = [part for part in parts if part]
    made = _Joined(separator.join(kept))
    made.separator, made.parts = separator, kept
    return made


def translate(text: str) -> str:
    """A `Message` in the reader's language. Any other text, which may be a user's, stays as it is."""
    return str(_said(text, _catalogue(current())))


def current() -> str:
    return _spoken.get() or _readers[0]()


def best_for(tag: str | None) -> str:
    """The language to use for a tag such as `zh-CN`."""
    code = (tag or "").partition("-")[0].lower()
    return code if code in LANGUAGES else ENGLISH


def follow(reader: Callable[[], str]) -> None:
    """From now on, ask `reader` for the language, each time that something is translated."""
    _readers[0] = reader


@contextmanager
def speaking(tag: str | None) -> Iterator[None]:
    """Overrules the reader, in this thread or task alone."""
    token = _spoken.set(best_for(tag))
    try:
        yield
    finally:
        _spoken.reset(token)


def _message(english: str, forms: tuple[str, ...], values: dict[str, object]) -> str:
    made = Message(english.format(**values) if values else english)
    made.forms, made.values = forms, values
    return made


def _said(value: object, catalogue: gettext.NullTranslations) -> object:
    return value.said_in(catalogue) if isinstance(value, Message) and value else value


@cache
def _catalogue(code: str) -> gettext.NullTranslations:
    return gettext.NullTranslations() if code == ENGLISH else gettext.translation("reviewer", LOCALE, [code])
