"""A workspace of schema 1, which every release must open. It was made in another folder, `/project`."""

import shutil
from collections import Counter
from pathlib import Path

import pytest
from support.corpora import read_jsonl
from support.screens import every_screen, notices

import reviewer
from reviewer.calibration.audits import audit
from reviewer.calibration.certification import certify, stored_target
from reviewer.calibration.standing import standing
from reviewer.calibration.team import stored_overlap
from reviewer.leaks.verdicts import skipped, standing_verdicts
from reviewer.store.guideline import guideline
from reviewer.store.labels import labelled_pairs


@pytest.fixture
def result(run, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "fixtures/version-1", tmp_path, dirs_exist_ok=True)
    return reviewer.load("review")


def test_its_labels_conflict_and_undo_are_found(result):
    pairs = labelled_pairs(log := result.workspace.log)
    assert Counter(pair.label for pair in pairs) == {"duplicate": 43, "similar": 2, "distinct": 1, "skip": 1}
    (conflict,) = [pair for pair in pairs if pair.conflict]
    assert (conflict.by["second"].label, conflict.by["second"].note) == ("distinct", "左边多了一个词")
    assert [pair.latest.who for pair in pairs if pair.settled_at] == ["third"]
    assert len(log.events("undo")) == 1
    assert set(log.texts(pairs[-1].key).values()) == {"a text of no scan", "另一段文字"}
    assert (guideline(log)[:11], stored_overlap(log), stored_target(log)) == ("只差一句结尾的算重复。", 0.25, 0.8)


def test_its_samples_ladder_certificate_and_baselines_are_found(result, run):
    log = result.workspace.log
    assert [event.payload["purpose"] for event in log.events("sample")] == ["pilot", "audit"]
    assert audit(result, "audit").removed.drawn
    assert certify(result).policy == result.policy
    assert len(log.events("ladder")) == 1
    assert standing(result).kind == "certified"
    assert log.latest("baseline").payload["verdicts"]
    assert log.latest("leak baseline").payload["hits"]
    run("check")


def test_its_group_actions_shape_the_export(result, run, tmp_path):
    kinds = [event.payload["action"] for event in result.workspace.log.events("group")]
    assert kinds == ["confirm", "keep_all", "take_out", "pin", "cut"]
    run("export", "-o", "out")
    kept = {row["id"] for row in read_jsonl(tmp_path / "out/kept.jsonl")}
    assert kept >= {"d11", "d12", "d13", "d14", "d16"}
    assert len(kept) == 53


def test_its_hit_verdicts_and_thresholds_apply_to_a_new_search(result):
    log = result.workspace.log
    assert {each.shown.item.id: each.verdict for each in standing_verdicts(log).values()} == {
        "tea": "leak",
        "baker": "template",
    }
    assert len(skipped(log, "first")) == 1
    found = reviewer.find_leaks("benchmark.jsonl", "corpus.jsonl", semantic="off", workspace="review")
    assert (found.hits()["item_id"].to_pylist(), found.thresholds.values["zh"]["lexical"]) == (["tea"], 0.7)


def test_every_page_opens_on_it(result):
    assert [name for name, screen in every_screen(result.workspace.path) if notices(screen)] == []
