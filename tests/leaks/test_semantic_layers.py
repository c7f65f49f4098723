"""The searches here load the real default model."""

import json
from itertools import combinations_with_replacement

import numpy as np
import pytest
from support.leaks import BAKER, found, search

from reviewer import LeakSettings
from reviewer.leaks import windows
from reviewer.leaks.blind_spots import blind_spots
from reviewer.leaks.matches import WINDOWS
from reviewer.leaks.units import Units
from reviewer.semantic.encoder import unit_length

NEWS = "The harbour reopened on Monday after the storm. Ferries will run hourly, the port authority said, until spring."
LAW = "任何单位和个人不得侵占公共绿地。违反本规定的，由主管部门责令限期改正，并处以罚款。"
REWORDED = (
    "There are 12 rolls on every one of a baker's 14 trays. By midday 95 have been sold, and she donates another 18 "
    "to a shelter. What number of rolls remains when the day is over?"
)
TRANSLATED = (
    "一位面包师装满了14个托盘，每盘12个面包卷。她在中午前卖出95个面包卷，又送给收容所18个。一天结束时还剩多少个面包卷？"
)
SAME_TOPIC = "Bakers start work before dawn. Rolls are proved on trays, and a good shop has sold most of them by noon."
TEXTS = [f"{NEWS} {REWORDED} {NEWS}", f"{LAW}{TRANSLATED}{LAW}", f"{NEWS} {SAME_TOPIC}", NEWS, LAW]


def spots(result):
    return {spot.name for spot in blind_spots(result)}


def test_fast_finds_a_paraphrase_within_one_long_line_and_says_what_it_cannot_see(tmp_path):
    result = search(tmp_path, TEXTS[:1] + TEXTS[2:], semantic="fast")
    (hit,) = result.hits().to_pylist()
    assert (hit["item_id"], hit["doc_id"], hit["kind"]) == ("baker", "d0", "paraphrase")
    assert TEXTS[0][hit["start"] : hit["end"]] == REWORDED
    assert "semantic_fast" in spots(result)


def test_fast_finds_a_translation_among_many_nearer_texts_in_the_items_own_language(tmp_path):
    crowd = [f"Day {day}. {SAME_TOPIC} A baker sells {day} rolls before noon." for day in range(2 * WINDOWS)]
    assert found(search(tmp_path, [TEXTS[1], LAW, *crowd], semantic="fast")) == [("baker", "d0", "translation")]


def test_fast_finds_a_chinese_item_in_english(tmp_path):
    english = (
        "A cup of hot tea is put on a windowsill in winter, and small drops of water soon appear on the inside of the "
        "glass. Which change of state mainly causes this?\nA. Water vapour cools and condenses\nB. Ice is heated and "
        "melts\nC. Frost sublimes directly\nD. Water evaporates quickly"
    )
    result = search(tmp_path, [f"{NEWS}\n{english}\n{NEWS}", NEWS, LAW], semantic="fast")
    assert found(result) == [("tea", "d0", "translation")]


def test_a_rewording_counts_for_its_item_and_a_copy_of_that_but_not_for_a_look_alike(tmp_path):
    def scores(*items):
        result = search(tmp_path, [REWORDED], items, "fast")
        return {shown.item.id: shown.score for shown in map(result.shown, range(result.matches.size))}

    question = "A baker has 12 trays of rolls and sells 40 rolls by midday. What number of trays are empty?"
    alike = {"id": "alike", "question": question}
    assert scores(alike)["alike"] > 0.6
    assert list(scores(BAKER, alike)) == ["baker"]
    assert scores(BAKER, BAKER | {"id": "copy"}) == dict.fromkeys(["baker", "copy"], scores(BAKER)["baker"])


def test_a_cut_takes_the_whole_rewording_around_a_lexical_hit(tmp_path):
    half = f"{BAKER['question'].partition(' to a shelter')[0]} away. What number remains by evening?"
    result = search(tmp_path, [f"{NEWS}\n{half}\n{NEWS}"], semantic="fast")
    assert found(result) == [("baker", "d0", "partial")]
    result.export(tmp_path / "out", cut=True)
    assert json.loads((tmp_path / "out/clean.jsonl").read_text("utf-8"))["text"] == f"{NEWS}\n\n{NEWS}"


def test_auto_is_full_on_a_small_corpus_and_finds_a_translation_but_not_the_same_topic(tmp_path):
    result = search(tmp_path, TEXTS, semantic="auto")
    assert result.summary()["semantic"] == "full"
    assert found(result) == [("baker", "d0", "paraphrase"), ("baker", "d1", "translation")]


def test_auto_is_fast_beyond_the_budget_and_windows_left_unread_are_counted(tmp_path):
    result = search(tmp_path, TEXTS, semantic="auto", settings=LeakSettings(token_budget=5))
    assert (result.summary()["semantic"], found(result)) == ("fast", [])
    assert "unread_windows" in spots(result)


def test_a_semantic_hit_is_removed_only_once_confirmed_or_when_asked(tmp_path):
    result = search(tmp_path, [*TEXTS[:2], BAKER["question"]], semantic="full")

    def kept(result, **options):
        result.export(tmp_path / "out", overwrite=True, **options)
        return [json.loads(line)["id"] for line in (tmp_path / "out/clean.jsonl").read_text("utf-8").splitlines()]

    assert result.summary()["unreviewed_semantic_hits"] == 2
    assert kept(result) == ["d0", "d1"]
    assert kept(result, drop_unreviewed=True) == []
    assert kept(result.judge([("baker", "d1", "leak")])) == ["d0"]
    assert kept(search(tmp_path, TEXTS[:2], semantic="off")) == ["d0"]


def test_an_item_keeps_a_bounded_number_of_windows_and_says_when_they_ran_out(tmp_path):
    result = search(tmp_path, [f"Page {i}. {REWORDED}" for i in range(3 * WINDOWS)], semantic="fast")
    assert len(found(result)) == WINDOWS
    assert "crowded" in spots(result)


def test_verbatim_copies_do_not_crowd_out_a_paraphrase(tmp_path):
    result = search(tmp_path, [f"Page {i}. {BAKER['question']}" for i in range(100)] + [REWORDED], semantic="fast")
    assert ("baker", "d100", "paraphrase") in found(result)


@pytest.mark.parametrize("seed", range(3))
def test_alignment_agrees_with_trying_every_window(seed, monkeypatch):
    monkeypatch.setattr(windows, "_CELLS", 1)
    chance = np.random.default_rng(seed)
    document, words = np.sort(chance.integers(0, 40, 700)), chance.integers(1, 12, 700).astype(np.float32)
    vectors, views = (
        chance.normal(size=(700, 8)).astype(np.float32),
        unit_length(chance.normal(size=(3, 8)).astype(np.float32)),
    )
    lengths = np.array([8.0, 20.0, 45.0])
    expected, got = np.zeros((3, 40)), np.zeros((3, 40))
    for owner in range(40):
        for first, last in combinations_with_replacement(np.flatnonzero(document == owner), 2):
            share, total = words[first : last + 1].sum() / lengths, vectors[first : last + 1].sum(axis=0)
            cosine = views @ total / np.linalg.norm(total) * np.minimum(share, 1) ** windows.FIT
            expected[:, owner] = np.maximum(expected[:, owner], cosine * ((share >= 0.5) & (share <= 2)))
    targets = windows.Targets(views, lengths, np.arange(3), np.empty(0, np.int64))
    best = windows.best_windows(Units(document, None, None, words), vectors, targets, 0.0, 40)
    np.maximum.at(got, (best.view, document[best.first]), best.cosine)
    assert got == pytest.approx(expected, abs=1e-4)
