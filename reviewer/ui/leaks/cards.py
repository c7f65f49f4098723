"""Matches as cards for the deck: the item beside the document, level with the highlighted span."""

from reviewer.language import _, later
from reviewer.leaks.result import LeakResult
from reviewer.leaks.verdicts import VERDICTS, Shown
from reviewer.text.diff import diff
from reviewer.ui.deck.deck import Card, Choice
from reviewer.ui.text import excerpt
from reviewer.ui.words import kind_name

TITLES = dict(
    zip(
        VERDICTS,
        (later("Leak"), later("Same template"), later("Related knowledge only"), later("Unrelated")),
        strict=True,
    )
)
CHOICES = [Choice(*each) for each in TITLES.items()]

Segments = list[tuple[str, str]]


def hit_card(result: LeakResult, match: int) -> Card:
    shown = result.shown(match)
    before = "…" * (shown.offset > 0) + shown.excerpt[: shown.start - shown.offset]
    after = shown.excerpt[shown.end - shown.offset :] + "…" * (shown.offset + len(shown.excerpt) < shown.length)
    item, span = _compared(shown)
    place = _("characters {start:,} to {end:,} of {length:,}", start=shown.start, end=shown.end, length=shown.length)
    return {
        "id": "".join(shown.key),
        "link": f"leaks?hit={''.join(shown.key)}",
        "subject": shown.to_json(),
        "heads": [
            {"title": excerpt(str(shown.item.id), 80), "facts": [excerpt(shown.item.benchmark, 50)]},
            {"title": excerpt(shown.doc_id, 80), "facts": [place]},
        ],
        "rows": [
            {"left": [], "right": [(before.removesuffix("\n"), "same")]},
            {"left": item, "right": [*span, (after, "same")]},
        ],
        "scores": [
            (_("kind"), kind_name(shown.kind)),
            (_("score"), f"{shown.score:.2f}"),
            (_("threshold"), f"{shown.score - result.lead[match]:.2f}"),
        ],
    }


def _compared(shown: Shown) -> tuple[Segments, Segments]:
    """Where the two share their words, the item's missing words and the changed numbers are marked."""
    solution = [(f"\n\n{shown.item.solution}".rstrip(), "same")]
    if shown.kind != "partial":
        return [(shown.item.text, "same"), *solution], [(shown.span, "found")]
    rows = diff(shown.item.text, shown.span)
    item: Segments = [segment for row in rows for segment in row.left]
    return item + solution, [(text, f"found {mark}") for row in rows for text, mark in row.right]
