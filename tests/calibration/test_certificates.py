import json
import random

import numpy as np
import pytest
from support.corpora import graded, read_jsonl, scan, words, write_corpus, write_jsonl

import reviewer
from reviewer.calibration import evidence
from reviewer.calibration.certification import certify
from reviewer.calibration.queues import next_pairs
from reviewer.calibration.removals import removals, undecided
from reviewer.calibration.standing import standing
from reviewer.deciding.verdicts import DUPLICATE, NONE
from reviewer.scanning.pairs import pair_ends
from reviewer.store.labels import label_entry


def answer(result, keys, judge, queue="certify"):
    pairs = [(result.scan.original(a), result.scan.original(b)) for a, b in zip(*pair_ends(keys), strict=True)]
    result.workspace.log.append(*(label_entry(a, b, judge(a, b), queue=queue) for a, b in pairs))
    return reviewer.Result.of(result.workspace)


def precision(result, policy, judge):
    bare = undecided(result.with_policy(policy))
    pairs = bare.candidates.take(removals(bare)[1])
    return np.mean(
        [judge(*map(result.scan.original, ends)) == "duplicate" for ends in zip(pairs.a, pairs.b, strict=True)]
    )


def test_without_labels_the_answer_is_too_few_and_nothing_is_applied(run, labeller):
    summary = run("calibrate", "--apply", "--json")
    assert (summary["status"], summary["applied"], summary["labels_needed"]) == ("too few labels", False, 100)
    assert run("policy", "--json")["standing"] == "uncalibrated"


def test_a_certificate_is_true_and_lasts_only_while_its_removals_do(run, labeller, tmp_path):
    summary = labeller("calibrate")
    assert summary["status"] == "ladder finished"
    assert summary["removals"] > 250
    run("calibrate", "--apply")
    result = reviewer.load()
    assert precision(result, result.policy, labeller.truth) >= 0.9
    assert run("export", "-o", "out", "--json")["standing"]["certificate"]["claim"].startswith("At least 90% of these")
    assert "<b>Certified.</b> At least 90% of these" in (tmp_path / "out" / "report.html").read_text("utf-8")

    run("scan", write_corpus(tmp_path / "shuffled.jsonl", labeller.texts[::-1]), "--semantic", "off")
    assert run("policy", "--json")["standing"] == "certified"
    assert run("policy", "--similar-jaccard", "0.6", "--json")["standing"] == "certified"
    run("scan", write_corpus(tmp_path / "more.jsonl", labeller.texts + graded(50, seed=9)[0]), "--semantic", "off")
    assert run("policy", "--json")["standing"] == "stale"
    assert run("policy", "--jaccard", "0.7", "--json")["standing"] == "estimated"


def test_a_certificate_falls_when_its_labels_are_changed(run, labeller, tmp_path):
    labeller("calibrate", "--apply")
    run("labels", "export", "-o", "all.jsonl")
    write_jsonl(tmp_path / "all.jsonl", [row | {"label": "distinct"} for row in read_jsonl(tmp_path / "all.jsonl")])
    run("labels", "import", "all.jsonl")
    assert run("policy", "--json")["standing"] == "stale"


def test_labels_that_no_score_predicts_reach_no_target(run, labeller):
    summary = labeller("calibrate", judge=lambda a, b: random.Random(min(a, b)).choice(["duplicate", "distinct"]))
    assert (summary["status"], summary["certified"]) == ("no threshold reaches this target", False)
    assert any("hardly separate" in warning for warning in summary["warnings"])


def test_each_target_has_one_draw_and_later_attempts_say_so(run, labeller):
    first = labeller("calibrate", "--precision", "0.8")
    labeller("calibrate", "--precision", "0.9", "--apply")
    assert "attempt 2" in run("policy", "--json")["message"]
    again = run("calibrate", "--precision", "0.8", "--json")
    assert again["attempt"] == first["attempt"] == 1
    assert again["removals"] >= first["removals"] > 0


@pytest.mark.parametrize("seed", range(3))
def test_one_huge_true_clique_does_not_carry_many_false_pairs(seed):
    chance = random.Random(100 + seed)
    page = " ".join(words(chance, 200))
    false = graded(300, seed)[0]
    result = scan([f"{page} {' '.join(words(chance, 2))}" for _ in range(300)] + false)

    def judge(a, b):
        return "duplicate" if a.startswith(page) else "distinct"

    assert np.mean(result.scan.pairs.jaccard > 0.95) > 0.99  # By pairs, even the loosest rule looks excellent.
    while len((found := certify(result, queue_size=50)).queue):
        result = answer(result, found.queue, judge)
    assert found.removals >= 250
    assert precision(result, found.policy, judge) >= 0.9


def test_hand_picked_labels_override_verdicts_and_move_no_estimate():
    texts, truth = graded(3000)
    result = scan(texts).with_policy(jaccard=0.7, short_guard=False)
    result.apply()
    result = answer(result, next_pairs(result, "certify", 100), truth)
    before = evidence.overall(result)
    assert before.precision.low <= precision(result, result.policy, truth) <= before.precision.high
    for queue in ("uncertain", "near", "impact"):
        keys = next_pairs(result, queue, 20)
        result = answer(result, keys, lambda a, b: "distinct", queue)
        assert len(keys) == 20
        assert (result.verdicts[result.index_of(keys)] == 0).all()
    assert evidence.overall(result) == before


def test_a_saved_policy_applies_to_a_new_batch_uncertified_and_drift_is_seen(run, labeller, tmp_path):
    labeller("calibrate", "--apply")
    run("policy", "-o", "policy.json")
    saved = json.loads((tmp_path / "policy.json").read_text(encoding="utf-8"))
    run("scan", write_corpus(tmp_path / "new.jsonl", graded(600, seed=5)[0]), "--policy", "policy.json")
    adopted = run("policy", "--json")
    assert (adopted["policy"], adopted["standing"]) == (saved["policy"], "stale")
    assert labeller("audit", "--drift")["diagnosis"].startswith("No sign of drift")
    run("scan", write_corpus(tmp_path / "odd.jsonl", graded(600, seed=6)[0]), "--policy", "policy.json")
    assert labeller("audit", "--drift", judge=lambda a, b: "distinct")["diagnosis"].startswith("Drift")


def test_the_guard_on_short_texts_is_kept_where_it_is_what_tells_duplicates_apart():
    lines = [" ".join(words(random.Random(seed), 12)) for seed in range(600)]
    result = scan([text for n, line in enumerate(lines) for text in (line, line + "." if n % 2 else line.title())])
    while len((found := certify(result)).queue):
        result = answer(result, found.queue, lambda a, b: "duplicate" if "." in a + b else "distinct")
    assert found.policy.short_guard
    assert found.removals == 300


def test_a_keep_rule_that_changes_no_removal_keeps_the_certificate_and_spends_no_attempt(run, labeller):
    labeller("calibrate", "--apply")
    result = reviewer.load()
    kept = result.scan.ids[int(np.flatnonzero(result.keep & (result.groups < 0))[0])].as_py()
    run("keep", "--protect", f"id={kept}")
    assert run("policy", "--json")["standing"] == "certified"
    assert len(result.workspace.log.events("ladder")) == 1


def test_a_refused_output_leaves_the_policy_alone(run, labeller):
    labeller("calibrate")
    run("calibrate", "--apply", "--to-label", "todo.jsonl", exit_code=2)
    assert run("policy", "--json")["standing"] == "uncalibrated"


def test_a_refused_policy_file_leaves_the_policy_alone(run, tmp_path):
    scan(["one two", "three four"], tmp_path / "review")
    (tmp_path / "taken.json").write_text("mine")
    for output in ("taken.json", "policy.csv", "taken.json/below.json"):
        run("policy", "--jaccard", "0.7", "-o", output, exit_code=2)
    assert (reviewer.load().policy.jaccard, (tmp_path / "taken.json").read_text()) == (0.9, "mine")
    run("policy", "--jaccard", "0.7", "-o", "taken.json", "--overwrite")
    assert json.loads((tmp_path / "taken.json").read_text("utf-8"))["policy"]["jaccard"] == 0.7


def relabel(result, keys):
    return answer(result, keys, lambda a, b: "distinct", "picked")


def test_after_a_rescan_with_the_same_removals_a_certificate_still_rests_on_its_labels(run, labeller, tmp_path):
    labeller("calibrate", "--apply")
    before = reviewer.load()
    run("scan", write_corpus(tmp_path / "more.jsonl", [*labeller.texts, "one more text"]), "--semantic", "off")
    result = reviewer.load()
    assert result.scan.fingerprint != before.scan.fingerprint
    accepted = result.policy_verdicts == DUPLICATE
    result = relabel(result, result.candidates.keys[accepted & (result.labels == NONE)][:1])
    assert standing(result).kind == "certified"
    result = relabel(result, result.candidates.keys[accepted & (result.labels == DUPLICATE)][:1])
    assert "rested on have changed" in standing(result).message
    result.workspace.log.undo(result.workspace.log.latest("label").op)
    assert standing(reviewer.load()).kind == "certified"


def test_a_certificate_in_a_workspace_without_its_labels_falls_to_labels_that_refute_it(run, labeller):
    removed = labeller("calibrate", "--apply")["removals"]
    run("scan", "corpus.jsonl", "--policy", "review/policy.json", "-w", "other")
    result = reviewer.load("other")
    receipts = result.candidates.keys[removals(result)[1]]
    assert standing(relabel(result, receipts[: removed // 10])).kind == "certified"
    assert "too many of its removals" in standing(relabel(result, receipts[: removed // 10 + 1])).message
