import json
import math
from dataclasses import asdict
from functools import cache

import numpy as np
import pytest

from reviewer.deciding.verdicts import DISTINCT, DUPLICATE, NONE, SIMILAR, SKIPPED
from reviewer.errors import ReviewerError
from reviewer.statistics.certify import SequentialTest, Status
from reviewer.statistics.ladder import MOST_PROBES, build_ladder
from reviewer.statistics.pilot import draw_pilot
from reviewer.statistics.rules import Rule
from reviewer.statistics.trial import most_draws


def own_removals(jaccard, cosine, eligible):
    """Every accepted pair removes a document of its own."""

    def removals(rule):
        pairs = np.flatnonzero(rule.accepts(jaccard, cosine, eligible))
        return pairs.astype(np.uint64), pairs

    return removals


def no_labels(size):
    return np.full(size, NONE, np.int8)


def label_until_done(test, labels, truth, budget):
    while (progress := test.progress(labels, min(20, budget))).queue:
        assert (labels[progress.queue] == NONE).all()
        labels[progress.queue] = truth[progress.queue]
        budget -= len(progress.queue)
    return progress


def calibrate(pool, target=0.9, seed=0, budget=200):
    """The whole procedure. Returns its progress and the true labels of the certified removals."""
    jaccard, cosine, eligible, truth = pool
    removals = own_removals(jaccard, cosine, eligible)
    labels, pilot = no_labels(len(truth)), draw_pilot(jaccard, cosine, seed)
    labels[pilot] = truth[pilot]
    ladder = build_ladder(jaccard, cosine, eligible, labels, target, removals)
    progress = label_until_done(SequentialTest(ladder, target, seed, removals, pilot), labels, truth, budget)
    return progress, truth[removals(progress.certified.rule if progress.certified else Rule())[1]]


def ranked_test(size, rungs, target=0.9, seed=0, pilot=()):
    """A test whose rungs hold the first so many candidates."""
    removals = own_removals(-np.arange(size), np.full(size, np.nan), np.ones(size, bool))
    return SequentialTest([Rule(1 - rung) for rung in rungs], target, seed, removals, pilot)


def test_certificates_rarely_miss_and_find_much(make_pool):
    pool = make_pool(3000)
    removed = [calibrate(pool, seed=seed)[1] == DUPLICATE for seed in range(40)]
    assert sum(run.sum() < 0.9 * len(run) for run in removed) <= 3
    assert np.mean([run.sum() for run in removed]) > 0.4 * np.count_nonzero(pool[3])


def test_the_guarantee_is_about_removals_when_a_true_clique_hides_false_pairs():
    rng = np.random.default_rng(0)
    first, second = np.triu_indices(1000, 1)
    clique = len(first)
    removed = np.concatenate([second, 1000 + np.arange(1000)])
    jaccard = np.concatenate([rng.uniform(0.7, 1, clique), rng.uniform(0.5, 0.9, 1000)]).round(3)
    cosine, eligible = np.full(len(jaccard), np.nan), np.ones(len(jaccard), bool)
    truth = np.where(np.arange(len(jaccard)) < clique, DUPLICATE, DISTINCT).astype(np.int8)
    starts = np.searchsorted(first, np.arange(1001))

    @cache
    def removals(rule):
        accepted, gone, receipts = rule.accepts(jaccard, cosine, eligible), np.zeros(1000, bool), []
        for document in range(1000):
            if not gone[document]:
                rows = np.arange(starts[document], starts[document + 1])
                receipts.append(rows[accepted[rows] & ~gone[second[rows]]])
                gone[second[receipts[-1]]] = True
        pairs = np.concatenate([*receipts, clique + np.flatnonzero(accepted[clique:])])
        return removed[pairs].astype(np.uint64), pairs

    assert np.mean(truth == DUPLICATE) > 0.99
    labels, pilot = no_labels(len(truth)), draw_pilot(jaccard, cosine, 0)
    labels[pilot] = truth[pilot]
    ladder = build_ladder(jaccard, cosine, eligible, labels, 0.9, removals)
    assert removals.cache_info().misses <= MOST_PROBES
    runs = [
        label_until_done(SequentialTest(ladder, 0.9, seed, removals, pilot), labels.copy(), truth, 200)
        for seed in range(40)
    ]
    certified = [truth[removals(run.certified.rule)[1]] == DUPLICATE for run in runs]
    assert sum(run.mean() < 0.9 for run in certified) <= 3
    assert np.mean([run.sum() for run in certified]) > 900


def test_scores_that_do_not_separate_are_given_up_early(make_pool):
    progress, _ = calibrate(make_pool(3000, gap=0), budget=3000)
    assert (progress.status, progress.certified, progress.queue) == (Status.UNREACHABLE, None, [])
    assert progress.labels_used < 100


def test_a_lexical_scan_certifies_jaccard_alone(make_pool):
    jaccard, cosine, eligible, truth = make_pool(3000, gap=3)
    progress, removed = calibrate((jaccard, np.full_like(cosine, np.nan), eligible, truth))
    assert progress.certified.rule.cosine == math.inf
    assert len(removed) > 400


def test_pairs_that_the_guard_stops_do_not_count_against_a_rule(make_pool):
    jaccard, cosine, _, truth = make_pool(3000, gap=0)
    progress, removed = calibrate((jaccard, cosine, truth == DUPLICATE, truth))
    assert progress.status == Status.FINISHED
    assert len(removed) == np.count_nonzero(truth)


@pytest.mark.parametrize(("duplicates", "others"), [(1, 0), (5, 0), (12, 20), (30, 60), (30, 2000)])
def test_a_few_removals_are_certified_by_labelling_them(duplicates, others):
    size = duplicates + others
    truth = np.repeat([DUPLICATE, DISTINCT], [duplicates, others]).astype(np.int8)
    _, removed = calibrate((np.linspace(1, 0.5, size), np.full(size, np.nan), np.ones(size, bool), truth))
    assert np.count_nonzero(removed) == duplicates
    assert np.mean(removed == DUPLICATE) >= 0.9


@pytest.mark.parametrize("size", [0, 50])
def test_nothing_to_remove_means_no_ladder(size):
    pool = np.ones(size), np.ones(size), np.zeros(size, bool), np.zeros(size, np.int8)
    assert calibrate(pool)[0].status == Status.UNREACHABLE


def test_a_failed_sampled_rung_is_never_skipped():
    labels = np.full(5000, DUPLICATE, np.int8)
    labels[100:200] = DISTINCT
    progress = ranked_test(5000, [100, 200, 5000]).progress(labels)
    assert (progress.status, progress.certified.size) == (Status.FINISHED, 100)


def test_a_failed_counted_rung_blocks_nothing():
    labels = np.full(5000, DUPLICATE, np.int8)
    labels[:5] = DISTINCT
    assert ranked_test(5000, [20, 5000]).progress(labels).certified.size == 5000


def test_a_counted_rung_passes_only_when_certain():
    labels, truth = no_labels(50), np.full(50, DUPLICATE, np.int8)
    test = ranked_test(50, [50])
    assert label_until_done(test, labels, truth, 44).status == Status.TOO_FEW_LABELS
    assert label_until_done(test, labels, truth, 1).status == Status.FINISHED


@pytest.mark.parametrize("label", [SIMILAR, SKIPPED])
def test_similar_and_skipped_are_not_duplicates(label):
    assert ranked_test(500, [500]).progress(np.full(500, label, np.int8)).status == Status.UNREACHABLE


def test_hand_picked_duplicates_certify_nothing():
    labels = no_labels(50_000)
    labels[::50] = DUPLICATE
    assert ranked_test(50_000, [50_000]).progress(labels).status == Status.TOO_FEW_LABELS


def test_a_rung_at_the_target_does_not_ask_forever():
    truth = np.where(np.arange(100_000) % 10, DUPLICATE, DISTINCT).astype(np.int8)
    labels = no_labels(100_000)
    progress = label_until_done(ranked_test(100_000, [100_000]), labels, truth, 100_000)
    assert progress.testing is None
    assert np.count_nonzero(labels != NONE) <= most_draws(0.9)


def test_an_undone_pilot_label_is_asked_for_again():
    labels = np.full(10, DUPLICATE, np.int8)
    labels[[3, 4]] = NONE, DISTINCT
    assert ranked_test(10, [10], pilot=range(10)).progress(labels).queue == [3]


def test_the_queue_runs_on_into_the_next_rung():
    progress = ranked_test(5000, [10, 5000]).progress(no_labels(5000))
    assert progress.labels_needed <= 10
    assert (progress.testing.size, progress.removals_gained, len(set(progress.queue))) == (10, 10, 30)
    assert max(progress.queue[: progress.labels_needed]) < 10 <= progress.queue[-1]


def test_the_draw_follows_documents_and_the_seed_not_their_order():
    keys = np.random.default_rng(0).integers(0, 2**64, 1000, np.uint64)

    def queue(order, seed):
        test = SequentialTest([Rule(0)], 0.9, seed, lambda _: (keys[order], order))
        return test.progress(no_labels(1000)).queue

    assert queue(np.arange(1000), 1) == queue(np.arange(1000)[::-1], 1) != queue(np.arange(1000), 2)


def test_progress_is_plain_json(make_pool):
    progress, _ = calibrate(make_pool(3000), budget=80)
    stored = json.loads(json.dumps(asdict(progress)))
    assert stored["status"] == "testing"
    assert Rule(**stored["certified"]["rule"]) == progress.certified.rule


@pytest.mark.parametrize("target", [0, 1, 90, math.nan])
def test_a_target_out_of_range_is_the_users_mistake(make_pool, target):
    with pytest.raises(ReviewerError, match="between 0 and 1"):
        calibrate(make_pool(50), target)
