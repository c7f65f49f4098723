"""What a scan could not see, counted, so that "nothing found" never reads as "nothing there"."""

from typing import NamedTuple

import numpy as np

from reviewer.lexical.banding import Banding
from reviewer.lexical.passages import PASSAGE_TOKENS
from reviewer.scanning.scan import Scan


class BlindSpot(NamedTuple):
    name: str
    count: float  # type: ignore[assignment]
    message: str


def blind_spots(scan: Scan) -> list[BlindSpot]:
    """Only those that apply to this scan."""
    record, settings = scan.record, scan.record.settings
    ran = record.semantic in ("fast", "full")
    counts: dict[str, float] = dict(record.counts) | {
        "miss_chance": 0 if record.engine_file else 1 - Banding.of(settings).chance(settings.floor),
        "other_engine": bool(record.engine_file) * len(scan.texts.digest),
        "not_embedded": 0 if record.engine_file else record.counts.get("not_embedded", 0),
        "empty": int(np.count_nonzero(scan.text_of < 0)),
        "skipped_rows": len(record.skipped),
        "passages_off": (not settings.passages) * len(scan.texts.digest),
        "semantic_off": (record.semantic == "off") * len(scan.texts.digest),
        "semantic_pending": (record.semantic == "pending") * len(scan.texts.digest),
        "no_cosine": ran * int(np.isnan(scan.pairs.cosine).sum()),
    }
    messages = {
        "miss_chance": f"A pair at Jaccard {settings.floor:g} is missed {{:.2%}} of the time, and closer pairs less "
        "often. MinHash does not look below that floor.",
        "other_engine": "Among the {:,} texts, only exact copies and the other engine's pairs were looked at.",
        "unknown_ids": "{:,} rows of the other engine's file name an id that is not in the corpus.",
        "pivoted_texts": f"{{:,}} texts were in {record.counts.get('oversized_clusters', 0):,} oversized clusters, "
        "where they were compared with pivots and not with each other.",
        "skipped_rows": "{:,} malformed rows were skipped. The manifest lists them.",
        "empty": "{:,} empty documents are kept, and pair with nothing.",
        "without_tokens": "{:,} texts have only symbols or emoji, and match by exact copy alone.",
        "truncated_texts": f"{{:,}} texts fell in {record.counts.get('truncated_buckets', 0):,} oversized "
        "buckets, where they were compared with pivots and not with each other.",
        "unsearched_passages": f"{{:,}} texts are under {PASSAGE_TOKENS} tokens or all template, and were not "
        "looked for inside longer ones.",
        "passages_off": "None of the {:,} texts was looked for inside longer ones.",
        "semantic_off": "The semantic stage was off: no paraphrase or translation was sought in the {:,} texts.",
        "semantic_pending": "The semantic stage has not finished, so the {:,} texts have no paraphrases yet.",
        "not_embedded": "The transformer did not read {:,} texts. The token table did, but misses translations.",
        "no_cosine": "{:,} candidates have no cosine, because the token budget ran out. Raise it to reach them.",
        "dropped_unreached": "{:,} weaker pairs from the token table were not reached, and are not candidates.",
        "read_in_part": "{:,} long texts were embedded from chunks spread over them, not whole.",
        "crowded": "{:,} texts may have more semantic neighbours than were taken.",
    }
    return [
        BlindSpot(name, counts[name], text.format(counts[name])) for name, text in messages.items() if counts.get(name)
    ]
