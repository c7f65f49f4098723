"""What a scan could not see, counted, so that "nothing found" never reads as "nothing there"."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from reviewer.deciding.policy import Policy
from reviewer.language import later, nlater
from reviewer.lexical.banding import Banding
from reviewer.lexical.passages import PASSAGE_TOKENS
from reviewer.scanning.scan import Scan


class BlindSpot(NamedTuple):
    name: str
    count: float  # type: ignore[assignment]
    message: str


def below_floors(scan: Scan, policy: Policy) -> list[BlindSpot]:
    """Duplicate thresholds that ask for pairs which the scan did not look for. The count is the floor."""
    settings = scan.record.settings
    floors = {"jaccard": ("Jaccard", policy.jaccard, settings.floor)}
    if scan.embedded:
        floors["cosine"] = later("cosine"), policy.cosine, settings.cosine_floor
    return [
        BlindSpot(
            f"below_{name}_floor",
            floor,
            later(
                "The {score} threshold, {threshold:.3g}, is below the scan's floor of {floor:g}, so most pairs "
                "between the two were never found. Scan again with a lower floor.",
                score=score,
                threshold=threshold,
                floor=floor,
            ),
        )
        for name, (score, threshold, floor) in floors.items()
        if threshold and threshold < floor
    ]


def blind_spots(scan: Scan) -> list[BlindSpot]:
    """Only those that apply to this scan."""
    record, settings = scan.record, scan.record.settings
    counts: dict[str, float] = dict(record.counts) | {
        "miss_chance": 0 if record.engine_file else 1 - Banding.of(settings).chance(settings.floor),
        "other_engine": bool(record.engine_file) * len(scan.texts.digest),
        "not_embedded": 0 if record.engine_file else record.counts.get("not_embedded", 0),
        "empty": int(np.count_nonzero(scan.text_of < 0)),
        "skipped_rows": len(record.skipped),
        "passages_off": (not settings.passages) * len(scan.texts.digest),
        "semantic_off": (record.semantic == "off") * len(scan.texts.digest),
        "semantic_pending": (record.semantic == "pending") * len(scan.texts.digest),
        "no_cosine": scan.embedded * int(np.isnan(scan.pairs.cosine).sum()),
    }
    n = Counter(counts)
    messages = {
        "miss_chance": later(
            "A pair at Jaccard {floor:g} is missed {chance:.2%} of the time, and closer pairs less often. "
            "MinHash does not look below that floor.",
            floor=settings.floor,
            chance=n["miss_chance"],
        ),
        "other_engine": nlater(
            "Among the {n:,} text, only exact copies and the other engine's pairs were looked at.",
            "Among the {n:,} texts, only exact copies and the other engine's pairs were looked at.",
            n["other_engine"],
        ),
        "unknown_ids": nlater(
            "{n:,} row of the other engine's file names an id that is not in the corpus.",
            "{n:,} rows of the other engine's file name an id that is not in the corpus.",
            n["unknown_ids"],
        ),
        "pivoted_texts": later(
            "{pivoted_texts:,} texts were in {oversized_clusters:,} oversized clusters, where they were compared "
            "with pivots and not with each other.",
            pivoted_texts=n["pivoted_texts"],
            oversized_clusters=n["oversized_clusters"],
        ),
        "skipped_rows": nlater(
            "{n:,} malformed row was skipped. The manifest lists it.",
            "{n:,} malformed rows were skipped. The manifest lists them.",
            n["skipped_rows"],
        ),
        "empty": nlater(
            "{n:,} empty document is kept, and pairs with nothing.",
            "{n:,} empty documents are kept, and pair with nothing.",
            n["empty"],
        ),
        "without_tokens": nlater(
            "{n:,} text has only symbols or emoji, and matches by exact copy alone.",
            "{n:,} texts have only symbols or emoji, and match by exact copy alone.",
            n["without_tokens"],
        ),
        "truncated_texts": later(
            "{truncated_texts:,} texts fell in {truncated_buckets:,} oversized buckets, where they were compared "
            "with pivots and not with each other.",
            truncated_texts=n["truncated_texts"],
            truncated_buckets=n["truncated_buckets"],
        ),
        "unsearched_passages": nlater(
            "{n:,} text is under {passage_tokens} tokens or all template, and was not looked for inside longer ones.",
            "{n:,} texts are under {passage_tokens} tokens or all template, and were not looked for inside "
            "longer ones.",
            n["unsearched_passages"],
            passage_tokens=PASSAGE_TOKENS,
        ),
        "passages_off": later(
            "None of the {passages_off:,} texts was looked for inside longer ones.", passages_off=n["passages_off"]
        ),
        "semantic_off": nlater(
            "The semantic stage was off: no paraphrase or translation was sought in the {n:,} text.",
            "The semantic stage was off: no paraphrase or translation was sought in the {n:,} texts.",
            n["semantic_off"],
        ),
        "semantic_pending": nlater(
            "The semantic stage has not finished, so the {n:,} text has no paraphrases yet.",
            "The semantic stage has not finished, so the {n:,} texts have no paraphrases yet.",
            n["semantic_pending"],
        ),
        "not_embedded": nlater(
            "The transformer did not read {n:,} text. The token table did, but misses translations.",
            "The transformer did not read {n:,} texts. The token table did, but misses translations.",
            n["not_embedded"],
        ),
        "no_cosine": nlater(
            "{n:,} candidate has no cosine, because the token budget ran out. Raise it to reach it.",
            "{n:,} candidates have no cosine, because the token budget ran out. Raise it to reach them.",
            n["no_cosine"],
        ),
        "dropped_unreached": nlater(
            "{n:,} weaker pair from the token table was not reached, and is not a candidate.",
            "{n:,} weaker pairs from the token table were not reached, and are not candidates.",
            n["dropped_unreached"],
        ),
        "read_in_part": nlater(
            "{n:,} long text was embedded from chunks spread over it, not whole.",
            "{n:,} long texts were embedded from chunks spread over them, not whole.",
            n["read_in_part"],
        ),
        "crowded": nlater(
            "{n:,} text may have more semantic neighbours than were taken.",
            "{n:,} texts may have more semantic neighbours than were taken.",
            n["crowded"],
        ),
    }
    return [BlindSpot(name, n[name], message) for name, message in messages.items() if n[name]]
