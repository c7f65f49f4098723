"""Check splits by brute force: find every matching pair, and count those that cross.

    python benchmarks/splits.py CORPUS... [--seeds 5]

Shingles are made here in plain Python and compared by a sparse matrix product, so nothing rests on the product's
own search. For contrast, the same count is made for a random split, and for families from the scan's candidates alone.
"""

import argparse
import re
import time
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

import reviewer
from reviewer.components import components
from reviewer.deciding.verdicts import SIMILAR
from reviewer.results.result import Result
from reviewer.splitting.holdout import by_family
from reviewer.splitting.plan import Plan

TOKEN = re.compile(r"[\u4e00-\u9fff]|[^\W_\u4e00-\u9fff]+")
BLOCK = 500


def shingles(text: str) -> list[str]:
    tokens = TOKEN.findall(text.casefold())
    return [" ".join(tokens[at : at + 3]) for at in range(max(len(tokens) - 2, bool(tokens)))]


def matches(texts: list[str], policy: reviewer.Policy) -> np.ndarray:
    """int[2, pairs]: all pairs of rows that reach the similar Jaccard or containment."""
    matrix = CountVectorizer(analyzer=shingles, binary=True, dtype=np.int32).fit_transform(texts)
    sizes, transposed, found = np.diff(matrix.indptr), matrix.T.tocsr(), []
    for start in range(0, len(texts), BLOCK):
        shared = (matrix[start : start + BLOCK] @ transposed).tocoo()
        a, b, count = shared.row + start, shared.col, shared.data
        close = count / (sizes[a] + sizes[b] - count) >= policy.similar_jaccard
        close |= count / np.minimum(sizes[a], sizes[b]) >= policy.similar_containment
        found.append(np.stack([a, b])[:, close & (a < b)])
    return np.concatenate(found, axis=1)


def from_candidates(result: Result, plan: Plan) -> np.ndarray:
    scan, links = result.scan, result.candidates.take(result.verdicts >= SIMILAR)
    family = scan.by_document(components(len(scan.copies), links.a, links.b))
    return by_family(scan, family, np.ones(scan.size, bool), plan)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    print("corpus | rows | matches | crossing: random | candidates alone | split | largest family | seconds")
    for path in arguments.corpora:
        result, plans = (
            reviewer.scan(path, semantic="off"),
            [Plan(seed=n, all_rows=True) for n in range(arguments.seeds)],
        )
        started = time.perf_counter()
        first = result.split(plans[0])
        seconds, largest = time.perf_counter() - started, first.summary()["largest_family"]["share"]
        a, b = matches(result.scan.originals.to_pylist(), result.policy)
        ways = [
            [np.random.default_rng(plan.seed).choice(3, result.scan.size, p=plan.shares) for plan in plans],
            [from_candidates(result, plan) for plan in plans],
            [result.split(plan).place for plan in plans],
        ]
        crossing = " | ".join(f"{np.mean([np.sum(place[a] != place[b]) for place in way]):,.1f}" for way in ways)
        print(
            f"{path.stem} | {result.scan.size:,} | {len(a):,} | {crossing} | {largest:.1%} | {seconds:.1f}", flush=True
        )


if __name__ == "__main__":
    main()
