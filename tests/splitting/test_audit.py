import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.corpora import edited, planted, read_jsonl, words, write_corpus
from support.matching import frame_scan, label, match_graph, overlapping_texts

import reviewer
from reviewer import ReviewerError


@settings(max_examples=60)
@given(overlapping_texts(2), st.data())
def test_the_audit_finds_exactly_the_rows_that_brute_force_does(texts, data):
    rest = len(texts) - 2
    side = ["train", "test", *data.draw(st.lists(st.sampled_from(["train", "test", ""]), min_size=rest, max_size=rest))]
    audit, graph = frame_scan(texts, side=side).audit_split("side"), match_graph(texts)
    asked = [(audit.leaked, "test", "train"), (audit.leaking, "train", "test"), (audit.background, "train", "train")]
    for matches, own, other in asked:
        expected = [row for row in graph if side[row] == own and any(side[each] == other for each in graph[row])]
        assert sorted(matches.rows) == expected
        for row, partner in zip(matches.rows, matches.partners, strict=True):
            assert side[partner] == other and graph.has_edge(row, partner)


def test_every_row_of_a_dense_cluster_is_found_though_the_scan_missed_them():
    chance = random.Random(0)
    page = words(chance, 60)
    texts = [" ".join(edited(chance, page, 3)) for _ in range(300)]
    frame = pd.DataFrame({"text": texts, "side": ["train"] * 298 + ["test"] * 2})
    blind = reviewer.ScanSettings(semantic="off", bands=1, rows=128, passages=False)
    summary = reviewer.scan(frame, settings=blind).audit_split("side").summary()
    assert (summary["test"]["matched"], summary["background"]["matched"], summary["train_rows_to_drop"]) == (
        2,
        298,
        298,
    )


def test_a_random_split_leaks_at_the_background_rate_and_a_split_by_family_does_not_leak():
    texts = planted(1000, most_edits=8)
    drawn = np.where(np.random.default_rng(0).random(2000) < 0.8, "train", "test")
    result = frame_scan(texts, drawn=drawn, by_pair=["train"] * 1600 + ["test"] * 400)
    by_chance, by_pair = (result.audit_split(name).summary() for name in ("drawn", "by_pair"))
    assert by_chance["test"]["low"] < by_chance["background"]["rate"] < by_chance["test"]["high"]
    assert "about what a random split" in by_chance["finding"]
    assert by_pair["test"]["matched"] == 0 < by_pair["background"]["matched"]


def test_a_distinct_label_takes_a_match_off_the_queue_and_spares_the_train_row():
    texts = planted(2, most_edits=1)
    result = frame_scan(texts, side=["train", "test"] * 2)
    assert len(result.audit_split("side").queue()) == 2
    audit = label(result, [(*texts[:2], "distinct"), (*texts[2:], "similar")]).audit_split("side")
    assert len(audit.queue()) == 0
    assert (audit.leaked.rows.tolist(), audit.leaking.rows.tolist()) == ([3], [2])


def test_the_export_drops_the_train_side_and_leaves_the_test_file_whole(run, tmp_path):
    texts = planted(6, most_edits=1)
    train = write_corpus(tmp_path / "train.jsonl", [*texts[0::2], texts[0], texts[10]])
    test = write_corpus(tmp_path / "test.jsonl", [texts[1], texts[1], texts[2], "nothing like the rest"])
    run("scan", train, test, "--semantic", "off")
    summary = run("split", "--audit", "file", "--json")
    assert (summary["test"]["matched"], summary["test"]["exact"], summary["train_rows_to_drop"]) == (3, 1, 3)
    run("split", "--audit", "file", "-o", "out")
    assert (tmp_path / "out" / "test.jsonl").read_bytes() == test.read_bytes()
    assert [row["text"] for row in read_jsonl(tmp_path / "out" / "train.jsonl")] == [*texts[4::2], texts[10]]
    assert len(read_jsonl(tmp_path / "out" / "dropped.jsonl")) == 3


@pytest.mark.parametrize(
    ("values", "named", "train", "test"),
    [
        (["dev", "Train", "test", "test"], {}, ["Train"], ["dev", "test"]),
        (["测试", "测试", "测试", "训练"], {}, ["训练"], ["测试"]),
        (["web", "books", "test", "test"], {}, ["books", "web"], ["test"]),
        ([0, 0, 0, 1], {}, ["0"], ["1"]),
        (["a", "b", "c", "c"], {"test": "c"}, ["a", "b"], ["c"]),
        (["a", "b", "c", "c"], {"train": "a", "test": "b"}, ["a"], ["b"]),
    ],
)
def test_the_sides_are_guessed_unless_they_are_named(values, named, train, test):
    summary = frame_scan(planted(2), side=values).audit_split("side", **named).summary()
    assert (summary["train_values"], list(summary["by_value"])) == (train, test)


def test_values_can_not_name_a_file_outside_the_folder_or_each_others(tmp_path):
    audit = frame_scan(planted(2), side=["train", "../up", "UP", None]).audit_split("side")
    stems = {name.removesuffix(".parquet") for name in audit.write(tmp_path / "out")["files"]}
    assert stems == {"train", "up", "up_", "unassigned", "matches.jsonl", "dropped.jsonl"}


@pytest.mark.parametrize("values", [[], ["train"], ["test", "test"], ["train", ""]])
def test_a_column_without_two_sides_is_refused(values):
    with pytest.raises(ReviewerError, match="needs a train value and another"):
        frame_scan(["a row"] * len(values), side=pd.array(values, "str")).audit_split("side")
