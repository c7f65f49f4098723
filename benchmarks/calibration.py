"""How often certified thresholds miss their target, and how much they find, on labelled pairs.

    python benchmarks/calibration.py PAIRS_FILE --json
    python benchmarks/calibration.py --synthetic 200000

The file's pairs (columns `a`, `b`, `label`) are the candidates, its labels are the labeller, and each pair
is its own removal. `share` is the duplicates that a rule finds, over those found by the best rule that
meets the target on all the labels; a run that certifies nothing has a share of 0.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit
from tqdm import tqdm

from reviewer.deciding.verdicts import DISTINCT, DUPLICATE, NONE, SIMILAR
from reviewer.errors import ReviewerError
from reviewer.statistics.certify import SequentialTest
from reviewer.statistics.estimates import Sample, estimate
from reviewer.statistics.ladder import build_ladder
from reviewer.statistics.pilot import draw_pilot, strata
from reviewer.statistics.rules import Rule, duplicates_needed

TARGETS = (0.8, 0.9, 0.95)
CODES = {"distinct": DISTINCT, "similar": SIMILAR, "duplicate": DUPLICATE}
BATCH = 10  # Labels given between two replays of the test.
MOST_CUTS = 3000  # On each score, in the search for the best rule. With fewer duplicates it is exhaustive.
FIXED_RANKS = (0.5, 0.8, 0.95)  # Intervals are also checked at rules that cut both scores at these quantiles.


@dataclass(frozen=True)
class Pool:
    jaccard: np.ndarray
    cosine: np.ndarray
    eligible: np.ndarray
    truth: np.ndarray

    def accepted(self, rule: Rule) -> np.ndarray:
        return rule.accepts(self.jaccard, self.cosine, self.eligible)

    def removals(self, rule: Rule) -> tuple[np.ndarray, np.ndarray]:
        pairs = np.flatnonzero(self.accepted(rule))
        return pairs.astype(np.uint64), pairs

    def found(self, rule: Rule) -> tuple[int, int]:
        """Duplicates accepted, and pairs accepted."""
        labels = self.truth[self.accepted(rule)]
        return int(np.count_nonzero(labels == DUPLICATE)), len(labels)

    def take(self, rows: np.ndarray) -> "Pool":
        return Pool(self.jaccard[rows], self.cosine[rows], self.eligible[rows], self.truth[rows])


def read_pool(path: Path, size: int, seed: int, guard: bool) -> Pool:
    import reviewer
    from reviewer.reading.corpus import read_table

    table = read_table(path, required=("a", "b", "label"))
    table = table.take(np.random.default_rng(seed).permutation(len(table))[:size])
    a, b, labels = (table[column].to_pylist() for column in ("a", "b", "label"))
    if not labels or not set(labels) <= set(CODES):
        raise ReviewerError(f"{path} needs rows whose label is one of: {', '.join(CODES)}.")
    scores = reviewer.score(a, b, semantic="full")
    eligible = scores["guard"].to_numpy() == 0 if guard else np.ones(len(labels), bool)
    truth = np.array([CODES[label] for label in labels], np.int8)
    return Pool(scores["jaccard"].to_numpy(), scores["cosine"].to_numpy(), eligible, truth)


def synthetic_pool(size: int, seed: int) -> Pool:
    """5% duplicates, whose two correlated scores lie 2.5 and 3.5 standard deviations above the rest."""
    rng = np.random.default_rng(seed)
    duplicate = rng.random(size) < 0.05
    noise = rng.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], size)
    jaccard, cosine = expit(noise + np.outer(duplicate, [2.5, 3.5]) - 1).T
    return Pool(jaccard.round(2), cosine.copy(), np.ones(size, bool), (duplicate * DUPLICATE).astype(np.int8))


def best_rules(pool: Pool) -> list[Rule | None]:
    """For each target, the pair of thresholds that finds the most duplicates while meeting it."""
    pool = pool.take(np.flatnonzero(pool.eligible))
    duplicate = pool.truth == DUPLICATE
    cuts, cells = [], []
    for scores in (pool.jaccard, np.nan_to_num(pool.cosine, nan=-1)):
        values = np.unique(scores[duplicate])
        cuts.append(np.append(values[:: len(values) // MOST_CUTS + 1], np.inf))
        cells.append(np.searchsorted(cuts[-1], scores, side="right"))

    def accepted(rows: np.ndarray) -> np.ndarray:
        grid = np.zeros((len(cuts[0]), len(cuts[1])), np.int32)
        np.add.at(grid, (cells[0][rows], cells[1][rows]), 1)
        return rows.sum() - grid.cumsum(axis=0).cumsum(axis=1)

    hits, sizes = accepted(duplicate), accepted(np.ones_like(duplicate))
    rules = []
    for target in TARGETS:
        # Among rules that find as many duplicates, the one that accepts the fewest pairs.
        merit = np.where(hits >= target * sizes - 1e-9, hits - sizes / (len(duplicate) + 1), 0)
        row, column = np.unravel_index(merit.argmax(), merit.shape)
        rules.append(Rule(float(cuts[0][row]), float(cuts[1][column])) if merit.max() > 0 else None)
    return rules


def certified_rule(pool: Pool, pilot: np.ndarray, target: float, seed: int, budget: int) -> Rule | None:
    """Labels the pilot, then whatever the test asks for, until `budget` labels are spent."""
    labels = np.full(len(pool.truth), NONE, np.int8)
    labels[pilot] = pool.truth[pilot]
    ladder = build_ladder(pool.jaccard, pool.cosine, pool.eligible, labels, target, pool.removals)
    test = SequentialTest(ladder, target, seed, pool.removals, pilot)
    left = budget - len(pilot)
    while (progress := test.progress(labels, min(BATCH, left))).queue:
        labels[progress.queue] = pool.truth[progress.queue]
        left -= len(progress.queue)
    return progress.certified.rule if progress.certified else None


def summary(pool: Pool, rules: list[Rule | None], target: float, best: Rule | None) -> dict[str, float]:
    found = [pool.found(rule) for rule in rules if rule]
    most = pool.found(best)[0] if best else 0
    return {
        "missed": sum(hits < duplicates_needed(size, target) for hits, size in found) / len(rules),
        "certified": len(found) / len(rules),
        "share": sum(hits for hits, _ in found) / most / len(rules) if most else 0.0,
    }


def coverage(pool: Pool, cases: list[tuple[Rule | None, Sample]]) -> dict[str, float | None]:
    """How often the stated intervals hold the truth, and their mean width. None if none was stated."""
    checks: dict[str, list[tuple[bool, float]]] = {"precision": [], "recall": []}
    duplicates = max(int(np.count_nonzero(pool.truth == DUPLICATE)), 1)
    for rule, sample in cases:
        if rule:
            hits, size = pool.found(rule)
            stated = estimate(pool.accepted(rule), sample)
            for name, truth in (("precision", hits / max(size, 1)), ("recall", hits / duplicates)):
                if interval := getattr(stated, name):
                    covered = interval.low - 1e-9 <= truth <= interval.high + 1e-9
                    checks[name].append((covered, interval.high - interval.low))
    return {
        f"{name}_{measure}": float(np.mean([row[column] for row in rows])) if rows else None
        for name, rows in checks.items()
        for column, measure in enumerate(("coverage", "width"))
    }


def measure(pool: Pool, runs: int, budget: int) -> dict:
    stratum = strata(pool.jaccard, pool.cosine)
    certified, naive, samples = [], [], []
    for seed in tqdm(range(runs), desc="runs", disable=None):
        pilot = draw_pilot(pool.jaccard, pool.cosine, seed)[:budget]
        samples.append(Sample.of(stratum, pilot, pool.truth))
        certified.append([certified_rule(pool, pilot, target, seed, budget) for target in TARGETS])
        naive.append(best_rules(pool.take(np.random.default_rng(seed).permutation(len(stratum))[:budget])))
    report: dict = {"pairs": len(stratum), "runs": runs, "labels": budget}
    for column, (target, best) in enumerate(zip(TARGETS, best_rules(pool), strict=True)):
        rules = [run[column] for run in certified]
        report[str(target)] = (
            summary(pool, rules, target, best)
            | coverage(pool, list(zip(rules, samples, strict=True)))
            | {"naive": summary(pool, [run[column] for run in naive], target, best)}
        )
    fixed = [Rule(*np.nanquantile([pool.jaccard, pool.cosine], rank, axis=1).tolist()) for rank in FIXED_RANKS]
    report["fixed_rules"] = coverage(pool, [(rule, sample) for rule in fixed for sample in samples])
    return report


def show(report: dict) -> None:
    columns = ("missed", "certified", "share", "precision_coverage", "recall_coverage")
    print("target", *columns, "naive_missed", sep="  ")
    for target in map(str, TARGETS):
        cells = {name: report[target][name] for name in columns}
        cells["naive_missed"] = report[target]["naive"]["missed"]
        texts = [("-" if value is None else f"{value:.1%}").rjust(len(name)) for name, value in cells.items()]
        print(target.ljust(6), *texts, sep="  ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("file", nargs="?", type=Path, metavar="PAIRS_FILE")
    source.add_argument("--synthetic", type=int, metavar="N", help="use N made-up scores instead of a file")
    parser.add_argument("--pairs", type=int, default=3000, help="size of the subsample (default 3000)")
    parser.add_argument("--seed", type=int, default=0, help="seed of the subsample (default 0)")
    parser.add_argument("--runs", type=int, default=200, help="seeded runs for each target (default 200)")
    parser.add_argument("--labels", type=int, default=300, help="labels a run, with the pilot (default 300)")
    parser.add_argument("--guard", action="store_true", help="turn the guard on")
    parser.add_argument("--json", action="store_true", help="print JSON")
    args = parser.parse_args()
    try:
        if args.file:
            pool = read_pool(args.file, args.pairs, args.seed, args.guard)
        else:
            pool = synthetic_pool(args.synthetic, args.seed)
    except ReviewerError as error:
        parser.exit(2, f"{error}\n")
    report = measure(pool, args.runs, args.labels)
    if args.json:
        print(json.dumps(report, indent=2))
    else:
        show(report)


if __name__ == "__main__":
    main()
