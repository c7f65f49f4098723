"""Whether the scores can tell duplicates from the rest at all, and whether other settings would."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reviewer.calibration.evidence import judged
from reviewer.calibration.removals import NEAR
from reviewer.calibration.stored_pairs import stored_pairs
from reviewer.deciding.verdicts import DUPLICATE, passes_guard
from reviewer.errors import ReviewerError
from reviewer.language import later
from reviewer.progress import Progress, silent
from reviewer.results.result import Result
from reviewer.scanning.given_pairs import score_pairs
from reviewer.settings import Unit
from reviewer.store.workspace import Workspace

SHINGLES: tuple[tuple[Unit, int], ...] = (
    *(("token", size) for size in (1, 2, 3, 5)),
    *(("character", size) for size in (2, 3, 5, 8)),
)

_FEWEST_OF_A_KIND = 5
_SEPARATED = 0.75
_CROWDED = 0.1


class Separation(NamedTuple):
    score: str
    auc: float
    average_precision: float
    pairs: int
    current: bool = True


def separation(result: Result) -> list[Separation]:
    """For the scan's own scores, on the labelled candidates that the guard leaves to them."""
    rows = judged(result)
    rows = rows[passes_guard(result.candidates.take(rows), replace(result.policy, short_guard=False))]
    pairs, duplicate = result.candidates.take(rows), result.labels[rows] == DUPLICATE
    return [*_measured("Jaccard", pairs.jaccard, duplicate), *_measured(later("cosine"), pairs.cosine, duplicate)]


def warnings(result: Result) -> list[str]:
    found, measured, settings = [], separation(result), result.scan.record.settings
    if measured and (best := max(each.auc for each in measured)) < _SEPARATED:
        found.append(
            later(
                "The scores hardly separate duplicates from the rest: the best AUC is {best:.2f}, where 0.5 is "
                "chance. No threshold will do well. Compare other shingles and models on these labels.",
                best=best,
            )
        )
    duplicates = result.scan.pairs.take(result.labels[: result.scan.pairs.size] == DUPLICATE)
    low = np.count_nonzero(
        np.fmax(duplicates.jaccard - settings.floor, duplicates.cosine - settings.cosine_floor) < NEAR
    )
    if low >= max(_CROWDED * duplicates.size, 3):
        found.append(
            later(
                "{low} of the {duplicates} labelled duplicates lie within {near} of the scan's floors, so more "
                "probably lie below, unseen. Scan again with a lower floor.",
                low=low,
                duplicates=duplicates.size,
                near=NEAR,
            )
        )
    return found


def compare(workspace: Workspace, models: Sequence[str] = (), progress: Progress = silent) -> list[Separation]:
    """Shingle sizes, units and models on the stored labelled pairs alone, best first. Nothing is scanned."""
    stored, settings = stored_pairs(workspace.log), workspace.settings()
    duplicate = stored.labels == DUPLICATE
    if min(duplicate.sum(), (~duplicate).sum()) < _FEWEST_OF_A_KIND:
        raise ReviewerError(
            later(
                "Comparing needs {fewest} pairs labelled duplicate and as many labelled otherwise.",
                fewest=_FEWEST_OF_A_KIND,
            )
        )
    found = []
    for unit, size in dict.fromkeys([*SHINGLES, (settings.unit, settings.shingle_size)]):
        scores = score_pairs(stored.a, stored.b, replace(settings, unit=unit, shingle_size=size, semantic="off"))
        current = (unit, size) == (settings.unit, settings.shingle_size)
        found += _measured(
            later("Jaccard, {size}-{unit} shingles", size=size, unit=later(unit)), scores.jaccard, duplicate, current
        )
    in_use = [settings.model] * (settings.semantic != "off")
    for model in dict.fromkeys([*in_use, *models]):
        scores = score_pairs(
            stored.a, stored.b, replace(settings, model=model, semantic="full"), workspace.vectors, progress
        )
        found += _measured(f"cosine, {model}", scores.cosine, duplicate, model in in_use)
    return sorted(found, key=lambda each: -each.auc)


def _measured(name: str, scores: np.ndarray, duplicate: np.ndarray, current: bool = True) -> list[Separation]:
    from sklearn.metrics import average_precision_score, roc_auc_score

    scores, duplicate = scores[~np.isnan(scores)], duplicate[~np.isnan(scores)]
    if min(duplicate.sum(), (~duplicate).sum()) < _FEWEST_OF_A_KIND:
        return []
    measures = float(roc_auc_score(duplicate, scores)), float(average_precision_score(duplicate, scores))
    return [Separation(name, *measures, len(scores), current)]
