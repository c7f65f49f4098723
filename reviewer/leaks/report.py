"""The leak report: one HTML file that needs no network."""

from pathlib import Path
from typing import Any

import numpy as np

from reviewer.exporting.pages import render
from reviewer.leaks import coverage, item_index, lexical
from reviewer.leaks.result import LeakResult
from reviewer.leaks.verdicts import Shown

EXAMPLES = 10
"""Of each kind of hit."""


def write_report(result: LeakResult, manifest: dict[str, Any], path: Path) -> None:
    items, unscanned = result.searched.items, result.searched.unscanned_items
    rules = {
        "shingle": item_index.SHINGLE,
        "most_owners": item_index.most_owners(len({item.text for item in items})),
        "short_words": item_index.SHORT_WORDS,
        "window": coverage.WINDOW,
        "long_span": coverage.LONG_SPAN,
        "nearby": lexical.NEARBY,
    }
    page = render("leaks.html", **manifest, rules=rules, examples=_examples(result), unscanned=unscanned)
    path.write_text(page, encoding="utf-8")


def _examples(result: LeakResult) -> list[Shown]:
    """Evenly spaced from the strongest to the weakest, so that they don't flatter the search."""
    examples: list[Shown] = []
    for kind in np.unique(result.matches.kind[result.is_hit]):
        hits = np.flatnonzero(result.is_hit & (result.matches.kind == kind))
        hits = hits[np.argsort(-result.matches.score[hits], kind="stable")]
        examples += map(result.shown, hits[np.linspace(0, len(hits) - 1, min(EXAMPLES, len(hits)), dtype=int)])
    return examples
