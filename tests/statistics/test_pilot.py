import numpy as np
import pytest

from reviewer.statistics.pilot import draw_pilot, strata


def test_each_stratum_is_half_the_one_below():
    scores = np.linspace(0, 1, 4096)
    assert np.bincount(strata(scores, scores)).tolist() == [2048, 1024, 512, 256, 128, 64, 32, 32]


def test_the_better_rank_counts_and_a_missing_cosine_is_ignored():
    jaccard, cosine = np.linspace(0, 1, 4096), np.linspace(1, 0, 4096)
    assert strata(jaccard, cosine)[[0, 2048, -1]].tolist() == [7, 0, 7]
    assert strata(jaccard, np.full(4096, np.nan))[[0, -1]].tolist() == [0, 7]


def test_every_prefix_draws_equally_from_the_strata(make_pool):
    jaccard, cosine, *_ = make_pool(5000)
    served = strata(jaccard, cosine)[draw_pilot(jaccard, cosine, seed=1)]
    assert all(np.ptp(np.bincount(served[:length], minlength=8)) <= 1 for length in range(1, 101))


def test_a_larger_draw_continues_a_smaller_one_and_the_seed_changes_it(make_pool):
    jaccard, cosine, *_ = make_pool(5000)
    first = draw_pilot(jaccard, cosine, seed=1).tolist()
    assert draw_pilot(jaccard, cosine, seed=1, size=400)[:100].tolist() == first
    assert draw_pilot(jaccard, cosine, seed=2).tolist() != first


@pytest.mark.parametrize("size", [0, 1, 7, 100])
def test_a_small_pool_is_drawn_whole_even_when_all_tied(size):
    assert sorted(draw_pilot(np.ones(size), np.full(size, np.nan), seed=0)) == list(range(size))
