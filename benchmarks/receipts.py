"""Check every receipt of an English corpus with plain Python sets, and count the chains that were not followed.

Usage: python benchmarks/receipts.py FILE...
"""

import re
import sys
import unicodedata

import reviewer
from reviewer.grouping.ranking import CHAIN, ranking


def shingles(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).casefold())
    return {tuple(words[i : i + 3]) for i in range(max(len(words) - 2, 1))}


def check(path: str) -> bool:
    result = reviewer.scan(path, semantic="off")
    texts = dict(zip(result.scan.ids.to_pylist(), result.scan.originals.to_pylist(), strict=True))
    removed, kept, scores = result.removed(), set(result.scan.ids.filter(result.keep).to_pylist()), []
    for name, kept_name in zip(removed["id"], removed["kept_id"], strict=True):
        a, b = shingles(texts[name]), shingles(texts[kept_name])
        scores.append(len(a & b) / len(a | b) * (kept_name in kept))
    groups, wrong = ranking(result), sum(score < result.policy.jaccard for score in scores)
    print(
        f"{path}: {len(texts):,} documents, {len(groups.roots):,} groups, {(groups.shape == CHAIN).sum():,} chains, "
        f"at most {groups.hops.max(initial=0)} hops. Removed {len(removed):,}, where one a group would remove "
        f"{(groups.size - 1).sum():,}. Lowest Jaccard with the kept row {min(scores, default=1):.4f}; wrong: {wrong}."
    )
    return not wrong and len(kept) + len(removed) == len(texts)


if __name__ == "__main__":
    passed = [check(path) for path in sys.argv[1:]]
    sys.exit(not all(passed))
