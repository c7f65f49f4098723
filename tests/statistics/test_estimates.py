import json
from dataclasses import asdict, astuple

import numpy as np
import pytest
from scipy.stats import binomtest, hypergeom

from reviewer.deciding.verdicts import DUPLICATE
from reviewer.statistics.estimates import Sample, audit_interval, curve, estimate
from reviewer.statistics.pilot import draw_pilot, strata
from reviewer.statistics.rules import Rule


def sample_of(pool, seed=0, size=100):
    jaccard, cosine, _, truth = pool
    return Sample.of(strata(jaccard, cosine), draw_pilot(jaccard, cosine, seed, size), truth)


@pytest.mark.parametrize(("rate", "size"), [(0.03, 100), (0.3, 100), (0.3, 400)])
def test_intervals_cover_the_truth_along_a_curve(make_pool, rate, size):
    pool = jaccard, cosine, eligible, truth = make_pool(8000, rate=rate)
    thresholds, duplicate = np.array([0.3, 0.6, 0.8, 0.9]), truth == DUPLICATE
    accepted = cosine >= thresholds[:, None]
    hits = (accepted & duplicate).sum(axis=1)
    truths = np.column_stack([hits / accepted.sum(axis=1), hits / duplicate.sum()])
    runs = [
        curve(jaccard, cosine, eligible, sample_of(pool, seed, size), Rule(), "cosine", thresholds)
        for seed in range(150)
    ]
    stated = np.array([[[astuple(point.precision), astuple(point.recall)] for point in run] for run in runs])
    _, low, high = np.moveaxis(stated, -1, 0)
    assert ((low <= truths) & (truths <= high)).mean(axis=0).min() >= 0.93
    assert (high - low)[..., 0].mean() < 0.4


def test_labelling_everything_leaves_no_doubt(make_pool):
    pool = jaccard, cosine, eligible, truth = make_pool(300)
    accepted, subset = Rule(0.7, 0.8).accepts(jaccard, cosine, eligible), np.arange(300) % 2 == 0
    stated = estimate(accepted, sample_of(pool, size=300), subset)
    assert astuple(stated.precision) == pytest.approx([np.mean(truth[accepted & subset] == DUPLICATE)] * 3)
    assert astuple(stated.recall) == pytest.approx([np.mean(accepted[(truth == DUPLICATE) & subset])] * 3)


@pytest.mark.parametrize("hits", [0, 1, 17, 30])
def test_one_large_stratum_gives_the_clopper_pearson_interval(hits):
    labels = np.zeros(1_000_000, np.int8)
    labels[:hits] = DUPLICATE
    stated = estimate(np.ones(len(labels), bool), Sample.of(np.zeros_like(labels), range(30), labels))
    assert astuple(stated.precision)[1:] == pytest.approx(binomtest(hits, 30).proportion_ci(), abs=1e-3)


def test_a_curve_agrees_with_single_rules(make_pool):
    pool = jaccard, cosine, eligible, _ = make_pool(2000)
    cosine[::3], eligible[::7] = np.nan, False
    sample, thresholds = sample_of(pool), [0.7, 0.3, 0.9, np.inf]
    for score, rules in (
        ("jaccard", [Rule(cut, 0.8) for cut in thresholds]),
        ("cosine", [Rule(0.8, cut) for cut in thresholds]),
    ):
        singles = [estimate(rule.accepts(jaccard, cosine, eligible), sample) for rule in rules]
        assert curve(jaccard, cosine, eligible, sample, Rule(0.8, 0.8), score, thresholds) == singles
    assert json.loads(json.dumps(asdict(singles[0])))["accepted"] == singles[0].accepted


def test_labels_that_were_not_drawn_state_nothing(make_pool):
    jaccard, cosine, eligible, truth = make_pool(500)
    stated = estimate(eligible, Sample.of(strata(jaccard, cosine), [], truth))
    assert astuple(stated) == (500, 0, None, None)


def test_weights_add_up_to_the_candidates(make_pool):
    weights = sample_of(make_pool(3000)).weights()
    assert (np.count_nonzero(weights), weights.sum()) == (100, pytest.approx(3000))


def test_the_audit_interval_covers_every_true_count():
    intervals = [audit_interval(count, 12, 40) for count in range(13)]
    for total in range(41):
        holds = [interval.low - 1e-9 <= total / 40 <= interval.high + 1e-9 for interval in intervals]
        assert hypergeom.pmf(np.flatnonzero(holds), 40, total, 12).sum() >= 0.95


def test_the_audit_interval_at_its_limits():
    assert astuple(audit_interval(3, 50, 10**7))[1:] == pytest.approx(binomtest(3, 50).proportion_ci(), abs=1e-4)
    assert astuple(audit_interval(3, 50, 50)) == pytest.approx([0.06] * 3)
    assert audit_interval(0, 0, 10) is None
