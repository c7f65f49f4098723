"""What a leak search could not see, counted, so that "not detected" never reads as "clean"."""

from collections import Counter

import numpy as np

from reviewer.language import later, nlater
from reviewer.leaks.item_index import FEWEST_WORDS, SHORT, SHORT_WORDS
from reviewer.leaks.result import LeakResult
from reviewer.leaks.search import NEAR_MISSES
from reviewer.results.blind_spots import BlindSpot


def blind_spots(result: LeakResult) -> list[BlindSpot]:
    """Only those that apply to this search."""
    record, paths = result.searched.record, result.searched.paths
    documents, dropped = int(record.counts["documents"]), np.array(record.dropped)
    counts: dict[str, float] = dict(record.counts) | {
        "unscanned_items": int(np.count_nonzero(result.searched.unscanned)),
        "short_items": int(np.count_nonzero(paths == SHORT)),
        "near_misses": len(result.queue("near misses")),
        "skipped_rows": len(record.skipped),
        "semantic_off": documents * (record.semantic == "off"),
        "semantic_fast": documents * (record.semantic == "fast"),
        "lowered": float(dropped[dropped >= result.thresholds.table()[:, 0]].max(initial=0)),
    }
    n = Counter(counts)
    messages = {
        "unscanned_items": nlater(
            "{n:,} item has no run of {fewest_words} words, and was not scanned.",
            "{n:,} items have no run of {fewest_words} words, and were not scanned.",
            n["unscanned_items"],
            fewest_words=FEWEST_WORDS,
        ),
        "short_items": nlater(
            "{n:,} item has under {short_words} words of its own. It counts only where it stands whole, so an "
            "edited, reworded or translated copy is missed.",
            "{n:,} items have under {short_words} words of their own. They count only where they stand whole, so "
            "an edited, reworded or translated copy is missed.",
            n["short_items"],
            short_words=SHORT_WORDS,
        ),
        "empty": nlater(
            "{n:,} document is empty or has only symbols, so nothing was sought in it. It is kept.",
            "{n:,} documents are empty or have only symbols, so nothing was sought in them. They are kept.",
            n["empty"],
        ),
        "skipped_rows": nlater(
            "{n:,} malformed row was skipped, and is not in the cleaned corpus. The manifest lists it.",
            "{n:,} malformed rows were skipped, and are not in the cleaned corpus. The manifest lists them.",
            n["skipped_rows"],
        ),
        "semantic_off": nlater(
            "The semantic layers were off: no paraphrase or translation was sought in the {n:,} document.",
            "The semantic layers were off: no paraphrase or translation was sought in the {n:,} documents.",
            n["semantic_off"],
        ),
        "semantic_fast": nlater(
            "The token table, not the transformer, read the {n:,} document. It misses more translations than the "
            "mode full does, and more the larger the corpus is.",
            "The token table, not the transformer, read the {n:,} documents. It misses more translations than the "
            "mode full does, and more the larger the corpus is.",
            n["semantic_fast"],
        ),
        "near_misses": nlater(
            "{n:,} match under its threshold is unreviewed. Heavy edits and free rewordings, most of all in "
            "Chinese, land among such matches.",
            "{n:,} matches under their thresholds are unreviewed. Heavy edits and free rewordings, most of all "
            "in Chinese, land among them.",
            n["near_misses"],
        ),
        "unread_windows": nlater(
            "{n:,} window was not scored, because the token budget ran out. Raise it to reach it.",
            "{n:,} windows were not scored, because the token budget ran out. Raise it to reach them.",
            n["unread_windows"],
        ),
        "crowded": nlater(
            "{n:,} item matched in every window that it kept, so more documents may reword it. Search the "
            "cleaned corpus again.",
            "{n:,} items matched in every window that they kept, so more documents may reword them. Search the "
            "cleaned corpus again.",
            n["crowded"],
        ),
        "lowered": later(
            "A lexical threshold was lowered after the search, which kept only {near_misses} matches an item "
            "under the old one and dropped scores of up to {lowered:.2f}. Search again to get them all.",
            near_misses=NEAR_MISSES,
            lowered=n["lowered"],
        ),
    }
    return [BlindSpot(name, n[name], message) for name, message in messages.items() if n[name]]
