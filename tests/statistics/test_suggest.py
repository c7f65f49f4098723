import numpy as np

from reviewer.deciding.verdicts import DISTINCT, DUPLICATE, NONE, SIMILAR, SKIPPED
from reviewer.statistics.rules import Rule
from reviewer.statistics.suggest import precision_first, recall_first, similar_rule

JACCARD, COSINE, ELIGIBLE = np.arange(100) / 100, np.full(100, np.nan), np.ones(100, bool)
LABELS = np.repeat([DISTINCT, SIMILAR, DUPLICATE], [40, 30, 30]).astype(np.int8)


def test_precision_first_takes_no_misses_that_find_nothing():
    assert precision_first(JACCARD, COSINE, ELIGIBLE, LABELS, 0.9) == Rule(0.7)


def test_recall_first_is_the_tightest_rule_that_finds_enough():
    assert recall_first(JACCARD, COSINE, ELIGIBLE, LABELS, 0.5) == Rule(0.85)


def test_weights_decide_what_a_label_is_worth():
    labels, weights = LABELS.copy(), np.ones(100)
    labels[80], weights[80] = DISTINCT, 20
    assert precision_first(JACCARD, COSINE, ELIGIBLE, labels, 0.9) == Rule(0.7)
    assert precision_first(JACCARD, COSINE, ELIGIBLE, labels, 0.9, weights) == Rule(0.81)


def test_the_similar_rule_separates_distinct_pairs_and_ignores_skipped_ones():
    labels = LABELS.copy()
    labels[41:60] = SKIPPED
    assert similar_rule(JACCARD, COSINE, labels, Rule(0.7)) == Rule(0.4)


def test_the_similar_rule_is_never_tighter_than_the_duplicate_rule():
    assert similar_rule(JACCARD, COSINE, LABELS, Rule(0.3, 0.95)) == Rule(0.3, 0.95)


def test_too_few_labels_suggest_nothing():
    labels = np.where(np.arange(100) % 10, NONE, LABELS)
    assert precision_first(JACCARD, COSINE, ELIGIBLE, labels, 0.9) is None
    assert recall_first(JACCARD, COSINE, ELIGIBLE, labels, 0.9) is None
    assert similar_rule(JACCARD, COSINE, labels, Rule()) is None


def test_a_target_that_no_rule_reaches_suggests_nothing():
    assert precision_first(JACCARD, COSINE, ELIGIBLE, LABELS[::-1], 0.9) is None
    assert recall_first(JACCARD, COSINE, JACCARD < 0.9, LABELS, 0.9) is None
    assert recall_first(JACCARD, COSINE, ~ELIGIBLE, LABELS, 0.9) is None
