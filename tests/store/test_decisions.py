import sqlite3

import pytest
from support.corpora import found_pairs, planted, scan

import reviewer
from reviewer.store.labels import label_entry, labelled_pairs
from reviewer.store.log import Log

A, B, C, D = planted(2, length=200, most_edits=1)


def label(workspace, *arguments, **more):
    entry = label_entry(*arguments, **more)
    Log(workspace / "review.sqlite").append(entry)
    return entry


def kept(workspace):
    return set(reviewer.load(workspace).kept()["text"])


def test_a_label_overrides_the_verdict_and_an_undo_takes_it_back(tmp_path):
    result = scan([A, B], tmp_path)
    entry = label(tmp_path, B, A, "distinct")
    assert kept(tmp_path) == {A, B}
    result.workspace.log.undo(entry.op)
    assert len(kept(tmp_path)) == 1


def test_a_skip_changes_no_verdict_and_erases_no_label(tmp_path):
    scan([A, B, C, D], tmp_path)
    for a, b, value in ((A, B, "skip"), (C, D, "distinct"), (C, D, "skip")):
        label(tmp_path, a, b, value)
    assert len(kept(tmp_path) - {C, D}) == 1
    assert kept(tmp_path) >= {C, D}


def test_labels_survive_new_ids_a_new_order_other_settings_and_a_copy_standing_in(tmp_path):
    scan([A, B, C, D], tmp_path)
    label(tmp_path, A, B, "similar")
    label(tmp_path, C, "unrelated words", "duplicate")
    result = scan(["unrelated words", B + "\r\n", C, A], tmp_path, shingle_size=5, floor=0.8)
    assert result.removed()[["id", "kept_id", "reason"]].values.tolist() == [[0, 2, "label"]]
    assert found_pairs(result)[0, 2].channels == "imported"


def test_exact_copies_that_a_person_told_apart_both_stay(tmp_path):
    scan(["ＡＢＣ", "ABC"], tmp_path)
    label(tmp_path, "ＡＢＣ", "ABC", "distinct")
    assert kept(tmp_path) == {"ＡＢＣ", "ABC"}


def test_a_conflict_removes_nothing_until_it_is_settled(tmp_path):
    scan([A, B], tmp_path)
    label(tmp_path, A, B, "distinct", "one")
    label(tmp_path, A, B, "duplicate", "two")
    assert kept(tmp_path) == {A, B}
    label(tmp_path, A, B, "duplicate", "three", settles=True)
    assert len(kept(tmp_path)) == 1


def test_labels_given_through_different_exact_copies_conflict_too(tmp_path):
    scan([A, B], tmp_path)
    label(tmp_path, A, B, "distinct", "one")
    label(tmp_path, A + " ", B, "skip", "one")
    label(tmp_path, A + " ", B, "duplicate", "two")
    assert kept(tmp_path) == {A, B}
    label(tmp_path, C, D, "similar")
    assert [pair.conflict for pair in reviewer.load(tmp_path).decisions.all_labelled()] == [True, False]
    label(tmp_path, A, B + " ", "duplicate", "one")
    assert len(kept(tmp_path)) == 1


def test_an_entry_sent_twice_is_stored_once_with_who_when_and_both_texts(tmp_path):
    log = Log(tmp_path / "review.sqlite")
    log.append(label(tmp_path, "a'; DROP TABLE events; --", "b\0c", "similar", "one"))
    [event], [pair] = log.events("label"), labelled_pairs(log)
    assert (event.who, event.at[:2]) == ("one", "20")
    assert [log.texts(pair.key)[key] for key in pair.key] == ["a'; DROP TABLE events; --", "b\0c"]


def test_the_log_refuses_to_be_rewritten(tmp_path):
    label(tmp_path, A, B, "similar")
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sqlite3.connect(tmp_path / "review.sqlite").execute("DELETE FROM events")
