"""The ladder: nested rules, fixed before the test draws anything, in the order that it tries them."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reviewer.deciding.verdicts import DUPLICATE, NONE
from reviewer.statistics.model import duplicate_chance
from reviewer.statistics.path import Path, loosen
from reviewer.statistics.rules import Removals, Rule, check_target, duplicates_needed
from reviewer.statistics.trial import is_counted

MOST_PROBES = 40
SMALLEST_STEP = 1.02
# The anchor is the largest rule expected to meet the target. Rungs are densest between these multiples
# of its size, and sparser by the given weight elsewhere.
NEAR = (0.25, 2.0)
FAR_WEIGHT = 0.3
# A first rung that fails certifies nothing, and one that is too low wastes labels. The climb starts at the
# largest rule expected to make only this share of the misses allowed, within these multiples of the anchor.
SAFE_MISSES = 0.15
START = (0.25, 0.5)
# In a large pool a few lucky pairs at the top are no anchor, and the ladder starts at this size.
SMALLEST_ANCHOR = 25
SMALLEST_RUNG = 10


@dataclass(frozen=True)
class _Probe:
    """What one rule on the path removes."""

    step: int
    size: int
    expected: float  # Precision: from labels where they exist, else from the model.
    possible: bool  # False if the labels already rule the target out.
    entries: np.ndarray  # The steps at which its receipts enter the path.


def build_ladder(
    jaccard: np.ndarray,
    cosine: np.ndarray,
    eligible: np.ndarray,
    labels: np.ndarray,
    target: float,
    removals: Removals,
) -> list[Rule]:
    """Rules that remove more and more, starting well inside the largest one expected to meet `target`.

    Calls `removals` at most `MOST_PROBES` times. Empty if nothing can be removed, or if the labels
    already rule out every rung.
    """
    check_target(target)
    chance = duplicate_chance(jaccard, cosine, eligible, labels)
    path = loosen(jaccard, cosine, eligible, chance)
    if not len(path):
        return []
    probes = _survey(path, np.where(labels == NONE, chance, labels == DUPLICATE), target, removals)
    start, _ = _start_and_anchor(probes, target)
    rungs: list[_Probe] = []
    for probe in probes:
        if probe.possible and probe.size >= (rungs[-1].size + 1 if rungs else start):
            rungs.append(probe)
    return [path.rule(rung.step) for rung in rungs]


def _survey(path: Path, chance: np.ndarray, target: float, removals: Removals) -> list[_Probe]:
    """Probes in path order, made by splitting the widest gap in removals again and again."""

    def probe(step: int) -> _Probe:
        pairs = removals(path.rule(step))[1]
        size = len(pairs)
        possible = int(np.count_nonzero(chance[pairs])) >= duplicates_needed(size, target)
        return _Probe(step, size, chance[pairs].sum() / max(size, 1), possible, path.entry[pairs])

    probes = [_Probe(-1, 0, 0.0, False, np.empty(0, np.int64)), probe(len(path) - 1)]
    for _ in range(MOST_PROBES - 1):
        start, anchor = _start_and_anchor(probes, target)
        widths = [_width(low, high, start, anchor) for low, high in pairwise(probes)]
        widest = int(np.argmax(widths))
        if widths[widest] <= 0:
            break
        probes.insert(widest + 1, probe(_middle(probes[widest], probes[widest + 1])))
    return probes


def _start_and_anchor(probes: list[_Probe], target: float) -> tuple[float, float]:
    """In removals. Counted rungs are cheap and block nothing, so a ladder that has any starts low."""
    tenth = max(probe.size for probe in probes) / 10
    anchor = max(probe.size * (probe.expected >= target) for probe in probes)
    if anchor < SMALLEST_ANCHOR < tenth:
        return SMALLEST_ANCHOR, SMALLEST_ANCHOR
    safe = max(probe.size * (1 - probe.expected <= (1 - target) * SAFE_MISSES) for probe in probes)
    start = float(np.clip(safe, anchor * START[0], anchor * START[1]))
    if is_counted(start, target):
        start = max(min(SMALLEST_RUNG, tenth), 1)
    return start, max(anchor, SMALLEST_ANCHOR)


def _width(low: _Probe, high: _Probe, start: float, anchor: float) -> float:
    """How much a rung between two probes is wanted: their ratio in size, discounted far from the anchor."""
    floor = max(low.size, start / SMALLEST_STEP**2)
    if high.step - low.step < 2 or high.size <= max(floor * SMALLEST_STEP, low.size + 1):
        return 0.0
    near = high.size > anchor * NEAR[0] and floor < anchor * NEAR[1]
    return math.log(high.size / floor) * (1 if near else FAR_WEIGHT)


def _middle(low: _Probe, high: _Probe) -> int:
    """The step that halves the receipts gained. Halving the pairs would get lost inside a clique."""
    gained = high.entries[high.entries > low.step]
    middle = np.median(gained) if len(gained) else (low.step + high.step) / 2
    return min(max(int(middle), low.step + 1), high.step - 1)
