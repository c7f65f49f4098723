"""One line through the plane of thresholds, from the tightest rule to the loosest."""

from dataclasses import dataclass

import numpy as np

from reviewer.statistics.rules import Rule

BAND_GROWTH = 1.15


@dataclass(frozen=True)
class Path:
    """Nested rules, each accepting more than the one before.

    `entry[i]` is the first step whose rule accepts candidate `i`, or `len(path)` if none does.
    """

    jaccard: np.ndarray
    cosine: np.ndarray
    entry: np.ndarray

    def __len__(self) -> int:
        return len(self.jaccard)

    def rule(self, step: int) -> Rule:
        return Rule(float(self.jaccard[step]), float(self.cosine[step]))

    def accepted(self, weights: np.ndarray) -> np.ndarray:
        """The total weight of the candidates that each step's rule accepts."""
        return np.cumsum(np.bincount(self.entry, weights, len(self) + 1)[:-1])


def loosen(jaccard: np.ndarray, cosine: np.ndarray, eligible: np.ndarray, chance: np.ndarray) -> Path:
    """Lowers, band by band, whichever threshold adds the likelier duplicates; a step is one score value."""
    scores = np.stack([jaccard[eligible], cosine[eligible]])
    above, bands = zip(*map(_ranks_and_bands, scores), strict=True)
    turns = _turns(bands[0], bands[1], chance[eligible])
    # A score's moment is its band's turn, then its rank. A pair enters at the earlier of its two moments.
    moments = np.stack([turns[axis][bands[axis]] * (len(jaccard) + 1) + above[axis] for axis in (0, 1)])
    moments[np.isnan(scores)] = np.iinfo(np.int64).max
    by = moments.argmin(axis=0)
    distinct, steps = np.unique(moments.min(axis=0), return_inverse=True)
    thresholds = np.full((2, len(distinct)), np.inf)
    thresholds[by, steps] = scores[by, np.arange(len(by))]
    entry = np.full(len(jaccard), len(distinct))
    entry[eligible] = steps
    lexical, semantic = np.minimum.accumulate(thresholds, axis=1)
    return Path(lexical, semantic, entry)


def _ranks_and_bands(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many scores are higher than each, and that count on a log scale. NaN comes last."""
    _, value, counts = np.unique(-scores, return_inverse=True, return_counts=True)
    above = np.cumsum(counts) - counts
    bands = (np.log1p(above) / np.log(BAND_GROWTH)).astype(np.int64)[value]
    bands[np.isnan(scores)] = bands.max(initial=0) + 1
    return above[value], bands


def _turns(rows: np.ndarray, columns: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """`int64[2, bands]`: when each Jaccard band (row) and each cosine band (column) is taken."""
    side = int(max(rows.max(initial=0), columns.max(initial=0))) + 1
    cells = rows * side + columns
    count = np.bincount(cells, minlength=side**2).reshape(side, side)
    mass = np.bincount(cells, chance, side**2).reshape(side, side)
    turns = np.full((2, side), 2 * side)
    row = column = 0
    while row < side and column < side:
        # Cross-multiplied mean chances of what each band would add. A band that adds nothing is free.
        in_row, in_column = count[row, column:].sum(), count[row:, column].sum()
        if in_column and mass[row, column:].sum() * in_column >= mass[row:, column].sum() * in_row:
            turns[0, row] = row + column
            row += 1
        else:
            turns[1, column] = row + column
            column += 1
    turns[0, row:] = np.arange(row, side) + column
    return turns
