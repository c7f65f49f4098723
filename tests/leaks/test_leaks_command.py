import json
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from support.corpora import write_jsonl
from support.leaks import BAKER, CRISPS, ITEMS, TEA, asked, filler, found, hidden, search, write_inputs

import reviewer
from reviewer.leaks.thresholds import suggest

PART = " ".join(BAKER["question"].split()[:13])
TEXTS = [hidden(BAKER["question"]), filler(1), asked(TEA), hidden(PART)]
SEARCH = "leaks", "benchmark.jsonl", "--corpus", "corpus.jsonl", "--semantic", "off"


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    return write_inputs(tmp_path, TEXTS)


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def ids(path, name="id"):
    return [row[name] for row in rows(path)]


def test_documents_with_a_hit_are_dropped_with_receipts_and_inputs_stay(run, tmp_path, inputs):
    before = [path.read_bytes() for path in inputs]
    summary, out = run(*SEARCH, "-o", "out", "--json"), tmp_path / "out"
    assert (summary["items_hit"], summary["dropped"], summary["kept"]) == (2, 2, 2)
    assert list(rows(out / "hits.jsonl")[0])[:6] == ["item_id", "doc_id", "kind", "score", "start", "end"]
    assert (out / "clean.jsonl").read_bytes().splitlines() == before[1].splitlines()[1::2]
    assert ids(out / "removed.jsonl", "doc_id") == ["d0", "d2"]
    assert ids(out / "near_misses.jsonl", "doc_id") == ["d3"]
    assert ids(out / "items_without_hit.jsonl", "item_id") == ["crisps"]
    assert json.loads((out / "manifest.json").read_text())["blind_spots"][0]["name"] == "semantic_off"
    assert [path.read_bytes() for path in inputs] == before


def test_cutting_keeps_the_rest_of_a_document_and_leaves_nothing_to_find(run, tmp_path):
    run(*SEARCH, "-o", "out", "--cut")
    assert ids(tmp_path / "out/clean.jsonl", "text") == [hidden(""), TEXTS[1], TEXTS[3]]
    assert ids(tmp_path / "out/removed.jsonl", "action") == ["cut", "dropped"]
    assert run("leaks", "benchmark.jsonl", "--corpus", "out/clean.jsonl", "--semantic", "off", "--json")["hits"] == 0


def test_several_benchmarks_and_several_files_after_one_flag(run, tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [BAKER, CRISPS])
    write_jsonl(tmp_path / "b.jsonl", [TEA])
    write_jsonl(tmp_path / "more.jsonl", [{"id": "m", "text": asked(CRISPS)}])
    summary = run(
        "leaks", "a.jsonl", "b.jsonl", "--corpus", "corpus.jsonl", "more.jsonl", "--semantic", "off", "--json"
    )
    assert {name: row["items_hit"] for name, row in summary["benchmarks"].items()} == {"a": 2, "b": 1}
    assert summary["documents"] == 5


def test_the_gate_fails_above_the_rate_and_still_writes(run, tmp_path):
    run(*SEARCH, "--fail-above", "0.7")
    assert "More than 50.00%" in run(*SEARCH, "-o", "out", "--fail-above", "0.5", exit_code=1).stderr
    assert (tmp_path / "out/report.html").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["leaks"], "no leak search yet"),
        (["leaks", "benchmark.jsonl"], "needs both"),
        (["leaks", "missing.jsonl", "--corpus", "corpus.jsonl"], "missing.jsonl"),
        ([*SEARCH, "--threshold", "fr.lexical=0.5"], "zh.lexical=0.7"),
        ([*SEARCH, "--threshold", "en.lexical"], "zh.lexical=0.7"),
        ([*SEARCH, "--text", "body", "-o", "out"], "'body'"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(run, tmp_path, arguments, cause):
    assert cause in run(*arguments, exit_code=2).stderr.splitlines()[-1]
    assert not (tmp_path / "out").exists()


def test_an_empty_corpus_has_no_hits(run, tmp_path):
    write_inputs(tmp_path, [""])
    assert run(*SEARCH, "-o", "out", "--cut", "--json")["kept"] == 1


def test_documents_without_a_word_are_kept_and_counted_as_a_blind_spot(run, tmp_path):
    write_inputs(tmp_path, ["", None, " \n ", "🙂 !?", " " * 50 + "late", "字"])
    summary = run(*SEARCH, "-o", "out", "--json")
    assert (summary["kept"], {spot["name"]: spot["count"] for spot in summary["blind_spots"]}["empty"]) == (6, 4)


def test_an_export_refuses_a_corpus_that_changed_since_the_search(run, tmp_path):
    run(*SEARCH)
    write_inputs(tmp_path, TEXTS[::-1])
    assert "has changed" in run("leaks", "-o", "out", exit_code=2).stderr


def test_damaged_tables_are_rebuilt_unless_the_corpus_has_changed(run, tmp_path):
    run(*SEARCH)
    next((tmp_path / "review/leaks").glob("*-matches.arrow")).write_bytes(b"broken")
    assert run("leaks", "--json")["hits"] == 2
    next((tmp_path / "review/leaks").glob("*-matches.arrow")).write_bytes(b"broken")
    write_inputs(tmp_path, TEXTS[::-1])
    assert "Search again" in run("leaks", exit_code=2).stderr
    assert run(*SEARCH, "--json")["hits"] == 2


def test_verdicts_override_scores_and_outlive_new_ids(run, tmp_path):
    run(*SEARCH)
    (tmp_path / "v.csv").write_text("item_id,doc_id,verdict\nbaker,d3,leak\ntea,d2,related\n")
    run("leaks", "--verdicts", "v.csv", "-o", "out")
    assert ids(tmp_path / "out/clean.jsonl") == ["d1", "d2"]
    assert {hit[:2] for hit in found(search(tmp_path, TEXTS[::-1]))} == {("baker", "d0"), ("baker", "d3")}


def test_a_confirmed_leak_stays_a_hit_when_better_near_misses_crowd_it_out(tmp_path):
    search(tmp_path, TEXTS).judge([("baker", "d3", "leak")])
    rivals = [hidden(" ".join(BAKER["question"].split()[:14]), seed) for seed in range(10, 20)]
    (hit,) = search(tmp_path, [*rivals, TEXTS[3]]).hits().to_pylist()
    assert (hit["doc_id"], TEXTS[3][hit["start"] : hit["end"]]) == ("d10", PART)


def test_verdicts_tune_their_own_language_alone(run, tmp_path):
    edited = " ".join(BAKER["question"].split()[:19])
    result = search(tmp_path, [hidden(edited, seed) for seed in range(10)] + TEXTS)
    result.judge([("baker", f"d{i}", "unrelated") for i in range(10)] + [("baker", "d10", "leak")])
    tuned = run("leaks", "--tune", "--json")["thresholds"]
    assert result.hits()["score"][0].as_py() < tuned["en"]["lexical"] < 0.7
    assert tuned["zh"] == result.thresholds.values["zh"]
    assert reviewer.load_leaks(tmp_path / "review").thresholds.values == tuned


def test_a_threshold_needs_enough_verdicts_and_favours_recall():
    scores, leaks = np.array([0.4] * 3 + [0.9] * 9), np.array([True, False, False] + [True] * 9)
    assert suggest("en", "lexical", 0.5, scores[:9], leaks[:9]).threshold == 0.5
    assert suggest("en", "lexical", 0.5, scores, leaks)[4:] == (0.4, 0, 2)


def test_check_fails_when_a_judged_hit_is_lost_until_that_is_accepted(run, tmp_path):
    search(tmp_path, [hidden(BAKER["question"].replace("noon", "lunch"))]).judge([("baker", "d0", "leak")])
    assert run("check", "--json")["hits"] == {"verdicts": 1, "agreeing": 1, "better": 0, "regressions": []}
    run("leaks", "--threshold", "en.lexical=1")
    assert "now missed: baker in d0" in run("check", exit_code=1).stdout
    run("check", "--accept")
    run("check")


def test_the_self_test_counts_what_this_configuration_misses(run, tmp_path):
    def recall(*arguments):
        return {row["alteration"]: row["found"] for row in run(*arguments, "--self-test", "--json")["self_test"]}

    usual, strict = recall(*SEARCH), recall("leaks", "--threshold", "en.lexical=1", "--threshold", "zh.lexical=1")
    assert usual["verbatim"] == strict["verbatim"] == usual["a tenth of the tokens dropped"] == len(ITEMS)
    assert strict["a tenth of the tokens dropped"] < len(ITEMS)
    run("leaks", "-o", "out")
    assert "a tenth of the tokens dropped" in (tmp_path / "out/report.html").read_text("utf-8")
    assert run("leaks", "--threshold", "en.lexical=0.9", "--json")["self_test"] == []


def test_the_report_has_its_warnings_and_shows_markup_as_text(run, tmp_path):
    markup = '<img src="x.png"><script>alert(1)</script>'
    write_inputs(tmp_path, [markup + BAKER["question"]], [BAKER | {"id": markup}])
    run(*SEARCH, "-o", "out")
    parser, tags, text = HTMLParser(), set(), []
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), text.append
    parser.feed((tmp_path / "out/report.html").read_text("utf-8"))
    assert not tags & {"img", "script", "link"}
    for phrase in (markup, "Not detected is not clean", "does not measure the gain", "100.0%", "were off"):
        assert phrase in "".join(text)


def test_the_lexical_search_loads_neither_torch_nor_pandas_nor_scipy(run, tmp_path):
    run(*SEARCH)  # Compiling a kernel needs SciPy. Loading it must not.
    arguments = [sys.executable, "-X", "importtime", "-m", "reviewer", *SEARCH, "-o", "out"]
    log = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "numba" in imported
    assert not imported & {"torch", "pandas", "scipy.linalg"}
