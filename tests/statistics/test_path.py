import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.deciding.verdicts import DUPLICATE, NONE
from reviewer.statistics.model import duplicate_chance
from reviewer.statistics.path import loosen

score = st.integers(0, 20).map(lambda twentieths: twentieths / 20)
pairs = st.lists(st.tuples(score, score | st.just(math.nan), st.booleans(), score), max_size=60)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(pairs)
def test_each_rule_accepts_exactly_the_pairs_that_have_entered(rows):
    jaccard, cosine, eligible, chance = np.array(rows, np.float32).reshape(-1, 4).T
    eligible = eligible > 0
    path = loosen(jaccard, cosine, eligible, chance)
    for step in range(len(path)):
        assert np.array_equal(path.rule(step).accepts(jaccard, cosine, eligible), path.entry <= step)
    assert np.array_equal(path.entry < len(path), eligible)


def test_the_score_that_predicts_duplicates_is_the_one_loosened():
    jaccard, cosine = np.random.default_rng(0).random((2, 2000))
    eligible, labels = np.ones(2000, bool), np.full(2000, NONE, np.int8)
    labels[:200] = (cosine[:200] > 0.7) * DUPLICATE
    rule = loosen(jaccard, cosine, eligible, duplicate_chance(jaccard, cosine, eligible, labels)).rule(500)
    assert rule.cosine < 0.8
    assert rule.jaccard > 0.98


def test_without_labels_higher_scores_are_likelier_duplicates():
    scores = np.linspace(0, 1, 50)
    chance = duplicate_chance(scores, np.full(50, np.nan), np.ones(50, bool), np.full(50, NONE))
    assert (np.diff(chance) > 0).all()
