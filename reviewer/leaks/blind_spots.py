"""What a leak search could not see, counted, so that "not detected" never reads as "clean"."""

import numpy as np

from reviewer.leaks.item_index import FEWEST_WORDS, SHORT, SHORT_WORDS, UNSCANNED
from reviewer.leaks.result import LeakResult
from reviewer.leaks.search import NEAR_MISSES
from reviewer.results.blind_spots import BlindSpot


def blind_spots(result: LeakResult) -> list[BlindSpot]:
    """Only those that apply to this search."""
    record, paths = result.searched.record, result.searched.paths
    documents, dropped = int(record.counts["documents"]), np.array(record.dropped)
    counts: dict[str, float] = dict(record.counts) | {
        "unscanned_items": int(np.count_nonzero(paths == UNSCANNED)),
        "short_items": int(np.count_nonzero(paths == SHORT)),
        "near_misses": len(result.queue("near misses")),
        "skipped_rows": len(record.skipped),
        "semantic_off": documents * (record.semantic == "off"),
        "semantic_fast": documents * (record.semantic == "fast"),
        "lowered": float(dropped[dropped >= result.thresholds.table()[:, 0]].max(initial=0)),
    }
    messages = {
        "unscanned_items": f"{{:,}} items have no run of {FEWEST_WORDS} words, and were not scanned.",
        "short_items": f"{{:,}} items have under {SHORT_WORDS} words of their own. They count only where they "
        "stand whole, so an edited, reworded or translated copy is missed.",
        "skipped_rows": "{:,} malformed rows were skipped, and are not in the cleaned corpus. The manifest lists them.",
        "semantic_off": "The semantic layers were off: no paraphrase or translation was sought in the {:,} documents.",
        "semantic_fast": "The token table, not the transformer, read the {:,} documents. It finds paraphrases but "
        "almost no translations, which need the mode full.",
        "near_misses": "{:,} matches under their thresholds are unreviewed. Heavy edits and free rewordings, most of "
        "all in Chinese, land among them.",
        "unread_windows": "{:,} windows were not scored, because the token budget ran out. Raise it to reach them.",
        "crowded": "{:,} items matched in every window that they kept, so more documents may reword them. "
        "Search the cleaned corpus again.",
        "lowered": f"A lexical threshold was lowered after the search, which kept only {NEAR_MISSES} matches an "
        "item under the old one and dropped scores of up to {:.2f}. Search again to get them all.",
    }
    return [
        BlindSpot(name, counts[name], text.format(counts[name])) for name, text in messages.items() if counts.get(name)
    ]
