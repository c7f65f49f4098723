from itertools import combinations

import numpy as np
import pytest

from reviewer.statistics.betting import RISK, wealth


@pytest.mark.parametrize(("size", "needed"), [(40, 38), (22, 19), (14, 8), (30, 30)])
def test_over_every_order_a_set_one_short_rarely_wins(size, needed):
    won = [
        wealth(~np.isin(np.arange(size), misses), size, needed).max() >= 1 / RISK
        for misses in combinations(range(size), size - needed + 1)
    ]
    assert np.mean(won) <= RISK


def test_a_large_set_one_short_rarely_wins_and_a_good_one_usually_does():
    rng = np.random.default_rng(0)

    def wins(duplicates):
        draws = (rng.choice(5000, 500, replace=False) < duplicates for _ in range(2000))
        return np.mean([wealth(answers, 5000, 4500).max() >= 1 / RISK for answers in draws])

    assert wins(4499) <= RISK
    assert wins(4800) > 0.95


def test_a_full_count_is_certain_either_way():
    answers = np.array([False] + [True] * 9)
    assert wealth(answers, 10, 9)[-1] == np.inf
    assert wealth(answers, 10, 10)[-1] == 0
