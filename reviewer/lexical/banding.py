"""The arithmetic of LSH: how many bands and rows a floor needs, and the chance of finding a pair."""

from dataclasses import dataclass
from itertools import accumulate
from math import comb

from reviewer.settings import ScanSettings

_BAND_MISSES = 0.008
_AGREEMENT_MISSES = 0.001  # With the bands' share, a pair at the floor is found 99 times in 100 or more.


@dataclass(frozen=True)
class Banding:
    bands: int
    rows: int
    permutations: int
    agreement: int
    """Colliding texts whose signatures agree in fewer places than this are dropped unverified."""

    @classmethod
    def of(cls, settings: ScanSettings) -> "Banding":
        """The most rows a band that still find a pair at the floor, since longer bands collide less by chance.

        At 0.5 with 128 permutations, 32 bands of 4 miss (1 - 0.5**4)**32 = 13%, and 42 bands of 3 miss 0.4%.
        """
        size, floor = settings.permutations, settings.floor
        choices = [(settings.bands or size // rows, rows) for rows in range(1, size // (settings.bands or 1) + 1)]
        if settings.rows:
            bands, rows = choices[settings.rows - 1]
        else:
            sure = [(bands, rows) for bands, rows in choices if (1 - floor**rows) ** bands <= _BAND_MISSES]
            bands, rows = (sure or choices[:1])[-1]
        agreement = sum(chance <= _AGREEMENT_MISSES for chance in _at_most(size, floor))
        return cls(bands, rows, size, agreement)

    def chance(self, jaccard: float) -> float:
        """A lower bound on the chance that a pair with this Jaccard is found."""
        dropped = _at_most(self.permutations, jaccard)[self.agreement - 1] if self.agreement else 0.0
        return (1 - (1 - jaccard**self.rows) ** self.bands) * max(1 - dropped, 0.0)


def _at_most(trials: int, chance: float) -> list[float]:
    """The binomial distribution function. Importing SciPy's takes longer than a small scan."""
    return list(accumulate(comb(trials, k) * chance**k * (1 - chance) ** (trials - k) for k in range(trials + 1)))
