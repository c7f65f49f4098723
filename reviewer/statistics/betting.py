"""A test, valid whenever it is stopped, that a finite set holds enough duplicates.

The gambler bets that each member drawn is a duplicate, at odds that are fair if the set is one
duplicate short. If it is short, wealth ever reaches `1 / risk` with probability `risk` at most.
"""

import numpy as np

RISK = 0.05
STAKES = np.array([0.3, 0.5, 0.7])
LARGEST_STAKE = 0.99


def wealth(answers: np.ndarray, size: int, needed: int) -> np.ndarray:
    """Wealth after each of `answers`, drawn without replacement from `size` members, starting from 1.

    Infinite once `needed` duplicates are seen, and zero once that many are out of reach.
    """
    hits, drawn = np.cumsum(answers), np.arange(len(answers))
    misses = drawn + 1 - hits
    room = size - needed + 1  # Members that aren't duplicates, if the set is one short.
    fair = np.maximum(needed - 1 - (hits - answers), 1e-9) / (size - drawn)
    # Stakes rise as misses use up the room, which makes each product a hypergeometric likelihood ratio.
    stakes = np.minimum(STAKES[:, None] * room / np.maximum(room - (misses - ~answers), 1), LARGEST_STAKE)
    growth = np.cumsum(np.log1p(stakes * (answers - fair) / fair), axis=1)
    mixed = np.exp(np.minimum(growth, 100)).mean(axis=0)
    return np.select([hits >= needed, misses >= room], [np.inf, 0.0], mixed)
