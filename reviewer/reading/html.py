"""The text that a browser would show for some HTML."""

import re

_INVISIBLE = ["head", "script", "style", "template", "noscript", "iframe"]
_BLOCKS = (
    "address, article, aside, blockquote, br, caption, dd, details, div, dl, dt, fieldset, figcaption, "
    "figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, li, main, nav, ol, option, p, pre, section, "
    "summary, table, tr, ul"
)
# The parser never leaves NUL in text, so marks that start with it can't be mistaken for content.
_BREAK, _PRE = "\0b", "\0p"
_MARKUP = re.compile(r"<[a-zA-Z!/]|&[#a-zA-Z]")
_SPACES = re.compile(r"[ \t\r\n\f]+")


def strip_html(text: str) -> str:
    """Visible text, a line a block. Inline tags split no word, and text without markup is left alone."""
    if not _MARKUP.search(text):
        return text
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(text)
    tree.strip_tags(_INVISIBLE)
    for selector, mark in ((_BLOCKS, _BREAK), ("td, th", " "), ("pre:not(pre pre)", _PRE)):
        for node in tree.css(selector):
            node.insert_before(mark)
            node.insert_after(mark)
    parts = (tree.body.text() if tree.body else "").split(_PRE)
    lines = [part.replace(_BREAK, "\n").strip("\n") if index % 2 else _flowed(part) for index, part in enumerate(parts)]
    return "\n".join(filter(None, lines))


def _flowed(text: str) -> str:
    return "\n".join(filter(None, (line.strip(" ") for line in _SPACES.sub(" ", text).split(_BREAK))))
