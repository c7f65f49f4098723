from unittest.mock import patch

import pytest
from streamlit.runtime.scriptrunner import StopException
from support.corpora import planted, read_jsonl, scan, write_jsonl
from support.screens import notices, open_screen, rerun, show_tab

import reviewer
from reviewer.calibration import evidence, separation
from reviewer.calibration.team import Desk, agreement, with_overlap
from reviewer.store.guideline import guideline
from reviewer.store.labels import label_entry, labelled_pairs
from reviewer.store.log import Log


@pytest.mark.parametrize(
    ("jaccard", "diagnosis"), [("0.5", "Too loose"), ("0.88", "Missing rewrites"), ("0.72", "No sign")]
)
def test_an_audit_names_the_side_that_errs(run, labeller, jaccard, diagnosis):
    run("policy", "--jaccard", jaccard, "--no-short-guard")
    summary = labeller("audit")
    assert summary["diagnosis"].startswith(diagnosis)
    assert summary["removed"]["labelled"] == 50
    assert (
        summary["removed"]["error"]["low"] <= summary["removed"]["errors"] / 50 <= summary["removed"]["error"]["high"]
    )


def test_an_audit_of_no_pairs_gives_no_all_clear(run, tmp_path):
    scan(["one two", "three four"], tmp_path / "review")
    assert "no candidates" in run("audit", "--json")["diagnosis"]


def test_check_exits_1_on_verdicts_that_got_worse_until_they_are_accepted(run, labeller):
    labeller("calibrate", "--apply")
    assert run("check", "--json")["accepted"]
    assert not run("check", "--json")["regressions"]
    run("policy", "--jaccard", "0.5")
    worse = run("check", "--json", exit_code=1)["regressions"]
    assert {(each["label"], each["now"]) for each in worse} == {("distinct", "duplicate")}
    run("check", "--accept")
    assert not run("check", "--json")["regressions"]


def test_check_notices_other_scan_settings(run, labeller):
    labeller("calibrate", "--apply")
    run("check")
    run("scan", "corpus.jsonl", "--semantic", "off", "--shingle-size", "9")
    assert {each["label"] for each in run("check", "--json", exit_code=1)["regressions"]} == {"duplicate"}


def test_compare_finds_the_shingles_that_separate_the_labels(run, labeller):
    labeller("calibrate")
    scores = {each["score"]: each for each in run("compare", "--json")["scores"]}
    assert scores["Jaccard, 3-token shingles"]["current"]
    assert scores["Jaccard, 1-token shingles"]["auc"] > scores["Jaccard, 2-character shingles"]["auc"] > 0.5


def test_presets_trade_precision_for_recall(run, labeller):
    labeller("calibrate", judge=lambda a, b: "duplicate" if ord(min(a, b)[2]) % 7 == 0 else labeller.truth(a, b))
    result = reviewer.load()
    removal, screening = (evidence.suggest(result, *asked).policy for asked in (("removal", 0.95), ("screening", 0.99)))
    assert screening.jaccard < removal.jaccard
    assert evidence.overall(result.with_policy(removal)).precision.value >= 0.95
    assert evidence.overall(result.with_policy(screening)).recall.value >= 0.99
    assert {"en", "zh", "20 to 99 tokens"} == set(evidence.breakdown(result))


def test_duplicates_that_crowd_the_floor_are_warned_of(run, labeller):
    labeller("calibrate", judge=lambda a, b: "distinct" if labeller.truth(a, b) == "duplicate" else "duplicate")
    assert any("lower floor" in warning for warning in separation.warnings(reviewer.load()))


def test_what_the_guard_saved_and_cost_is_counted():
    bases = planted(3, length=200)[::2]
    result = scan([f"{base} {number}" for base in bases for number in (1, 2)])
    labels = ["distinct", "similar", "duplicate"]
    result.workspace.log.append(
        *(label_entry(f"{base} 1", f"{base} 2", each) for base, each in zip(bases, labels, strict=True))
    )
    result = reviewer.Result.of(result.workspace)
    assert evidence.guard_effect(result) == (2, 1)
    assert result.labels[evidence.disagreements(result)].tolist() == [2, 0]


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "parquet"])
def test_labels_round_trip_and_a_second_import_adds_nothing(run, tmp_path, suffix):
    rows = [
        {"a": "=SUM(A1)", "b": "'007\n猫", "label": " Duplicate", "labeller": "one", "note": "@x"},
        {"a": "NA", "b": "-1", "label": "distinct", "labeller": "two", "note": ""},
    ]
    run("labels", "import", write_jsonl(tmp_path / "in.jsonl", rows))
    run("labels", "export", "-o", f"out.{suffix}")
    assert run("labels", "import", f"out.{suffix}", "--json")["imported"] == 0
    run("labels", "import", f"out.{suffix}", "-w", "other")
    run("labels", "export", "-o", "back.jsonl", "-w", "other")
    back = [{name: row[name] for name in rows[0]} for row in read_jsonl(tmp_path / "back.jsonl")]
    assert back == [rows[0] | {"label": "duplicate"}, rows[1]]


def test_an_old_export_does_not_undo_a_later_label_but_an_edited_one_counts(run, tmp_path):
    old = {"a": "a", "b": "b", "label": "duplicate", "labeller": "one", "labelled_at": "2020-01-01T00:00:00+00:00"}

    def after(row):
        run("labels", "import", write_jsonl(tmp_path / "in.jsonl", [row]))
        return labelled_pairs(Log(tmp_path / "review/review.sqlite"))[0].label

    for label in ("duplicate", "similar", "duplicate"):
        assert after(old | {"label": label}) == label
    after(old | {"label": "distinct", "labelled_at": ""})
    assert after(old) == "distinct"


def test_labels_on_texts_that_the_scan_lacks_are_counted(run, tmp_path):
    scan(["one two", "three four"], tmp_path / "review")
    rows = [{"a": "one two ", "b": b, "label": "similar"} for b in ("three four", "three f?ur")]
    assert run("labels", "import", write_jsonl(tmp_path / "in.jsonl", rows), "--json")["outside_scan"] == 1


def test_a_threshold_below_the_floor_is_a_blind_spot_in_the_command_the_export_and_the_app(run, tmp_path):
    scan(planted(5), tmp_path / "review", floor=0.6)
    assert run("policy", "--jaccard", "0.6", "--json")["warnings"] == []
    screen = open_screen(tmp_path / "review", "calibrate")
    assert notices(screen, "warning") == [each for each in notices(screen, "warning") if "Estimated." in each]
    assert "floor of 0.6" in notices(rerun(screen.select_slider[0].set_value(0.55)), "warning")[-1]
    assert "0.4, is below the scan's floor of 0.6" in run("policy", "--jaccard", "0.4").stdout
    assert run("export", "-o", "out", "--json")["blind_spots"][0]["name"] == "below_jaccard_floor"
    assert "floor of 0.6" in notices(open_screen(tmp_path / "review", "export"), "warning")[1]


def test_one_bad_label_imports_nothing(run, tmp_path):
    write_jsonl(
        tmp_path / "in.jsonl", [{"a": "a", "b": "b", "label": "similar"}, {"a": "a", "b": "c", "label": "maybe"}]
    )
    assert "row 2" in run("labels", "import", "in.jsonl", exit_code=2).stderr
    assert not labelled_pairs(Log(tmp_path / "review/review.sqlite"))


def test_kappa_counts_independent_labels_only(tmp_path):
    log = Log(tmp_path / "review.sqlite")
    answers = (
        [("duplicate",) * 2] * 4 + [("distinct",) * 2] * 4 + [("duplicate", "distinct"), ("distinct", "duplicate")]
    )
    log.append(
        *(
            label_entry("a", str(n), each, who)
            for n, both in enumerate(answers)
            for who, each in zip("xy", both, strict=True)
        )
    )
    log.append(label_entry("a", "9", "duplicate", "x", settles=True))
    [found] = agreement(labelled_pairs(log))
    assert (found.pairs, found.same, found.kappa) == (10, 8, pytest.approx(0.6))
    assert sum(pair.conflict for pair in labelled_pairs(log)) == 1


def test_people_labelling_at_once_get_different_pairs_until_one_leaves():
    present, keys = {"x", "y"}, list(range(100))
    desk = Desk(present.__contains__)
    alone = desk.deal("x", "x", "certify", keys)
    second = desk.deal("y", "y", "certify", keys)
    first = desk.deal("x", "x", "certify", keys)
    assert not set(second) & set(alone[:5] + first)
    assert min(len(first), len(second)) > 30
    present.remove("y")
    assert desk.deal("x", "x", "certify", keys) == keys


def test_the_chosen_share_of_pairs_goes_to_everyone():
    texts = planted(200, most_edits=1)
    log = (workspace := scan(texts).workspace).log
    log.append(
        *(label_entry(a, b, "duplicate", "x", queue="certify") for a, b in zip(texts[::2], texts[1::2], strict=True))
    )
    decisions = reviewer.Result.of(workspace).decisions
    assert 30 < len(with_overlap([], decisions, "y", "certify", 0.25)) < 70
    assert with_overlap([], decisions, "x", "certify", 0.25) == with_overlap([], decisions, "y", "certify", 0) == []


def test_a_guideline_is_saved_though_the_next_click_stops_the_run_that_was_saving_it(tmp_path):
    log = scan(planted(5), tmp_path).workspace.log
    screen = open_screen(tmp_path, "label")
    with patch("reviewer.ui.labelling.queue.set_guideline", side_effect=StopException):
        screen.text_area[0].set_value("One rule").run()
    assert guideline(log) != "One rule"
    show_tab(screen, "label tab", "Labellers")
    assert guideline(log) == "One rule"
