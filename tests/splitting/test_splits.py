import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import oracles
from support.corpora import planted, read_jsonl, scan, words, write_corpus, write_jsonl
from support.matching import frame_scan, match_graph, overlapping_texts

import reviewer
from reviewer import ReviewerError
from reviewer.demo import demo_file

NAMES = ("train", "validation", "test")
DEMO = demo_file("corpus.jsonl")


def unrelated(count, seed=0):
    chance = random.Random(seed)
    return [" ".join(words(chance, 20)) for _ in range(count)]


def sizes(splits):
    return [int(splits.mask(name).sum()) for name in NAMES]


def places(splits):
    return {row["id"]: row["split"] for row in splits.table().to_pylist()}


@settings(max_examples=60)
@given(overlapping_texts(3), st.data(), st.sampled_from(["keep-train", "keep-test", "move"]), st.booleans())
def test_no_match_crosses_and_no_split_is_empty_or_else_it_is_refused(texts, data, reposts, all_rows):
    days = data.draw(st.lists(st.integers(1, 6), min_size=len(texts), max_size=len(texts)))
    result, graph = frame_scan(texts, day=days), match_graph(texts)
    for by in ({}, {"by_source": "day"}, {"by_time": "day"}):
        try:
            splits = result.split(ratios=(2, 1, 1), reposts=reposts, all_rows=all_rows, **by)
        except ReviewerError as error:
            assert "would be empty" in str(error)
            assert by or len(set(result.families()[result.keep | all_rows])) < 3
            continue
        place = places(splits)
        assert all(len({place[a], place[b]} & set(NAMES)) < 2 for a, b in graph.edges)
        assert min(sizes(splits)) > 0
        assert (splits.mask("removed") == (~result.keep & (not all_rows))).all()


def test_no_match_crosses_the_files_written_for_the_demo_corpus(run, tmp_path):
    run("scan", DEMO, "--semantic", "off")
    summary = run("split", "-o", "out", "--ratios", "60,20,20", "--all-rows", "--json")
    rows = [(name, row) for name in NAMES for row in read_jsonl(tmp_path / "out" / f"{name}.jsonl")]
    assert sorted(str(row) for _, row in rows) == sorted(map(str, read_jsonl(DEMO)))
    rows = [(name, row["text"]) for name, row in rows if oracles.shingles(row["text"])]
    edges = match_graph([text for _, text in rows]).edges
    assert len(edges) > 100
    assert all(rows[a][0] == rows[b][0] for a, b in edges)
    assert [each["achieved"] for each in summary["splits"].values()] == pytest.approx([0.6, 0.2, 0.2], abs=0.002)


def test_a_removed_row_still_joins_its_parent_to_the_copy_that_was_kept():
    texts = unrelated(40)
    result = frame_scan([*texts, texts[1]], parent=[None] * 40 + [0])
    assert not result.keep[40]
    for seed in range(20):
        place = places(result.split(ratios=(1, 1), seed=seed, parent="parent"))
        assert place[0] == place[1]


@pytest.mark.parametrize("by", [{}, {"by_source": "day"}, {"by_time": "day"}])
def test_splits_do_not_depend_on_row_order(by):
    texts = [*planted(60), *planted(10), "", ""]
    frame = pd.DataFrame({"id": range(len(texts)), "text": texts, "day": np.random.default_rng(0).integers(0, 30, 142)})
    first, second = (
        reviewer.scan(each, semantic="off").split(ratios=(2, 1, 1), **by)
        for each in (frame, frame.sample(frac=1, random_state=1))
    )
    assert first.table().equals(second.table())
    assert first.repost_table().equals(second.repost_table())


def test_the_seed_decides_the_draw():
    result = scan(unrelated(100))
    assert places(result.split(seed=1)) == places(result.split(seed=1)) != places(result.split(seed=-1))


@pytest.mark.parametrize(
    ("count", "ratios", "expected"),
    [
        (100, "90,5,5", [90, 5, 5]),
        (100, "0.8,0.2", [80, 0, 20]),
        (100, "70,30,0", [70, 30, 0]),
        (100, "0,1,1", [0, 50, 50]),
        (3, "90,5,5", [1, 1, 1]),
        (1, "1,0,0", [1, 0, 0]),
    ],
)
def test_ratios_are_met_and_a_split_with_none_is_not_written(tmp_path, count, ratios, expected):
    splits = scan(unrelated(count)).split(ratios=ratios)
    assert sizes(splits) == expected
    files = splits.write(tmp_path / "out")["files"]
    assert [f"{name}.parquet" in files for name in NAMES] == [size > 0 for size in expected]


def test_a_large_family_is_not_cut_and_the_shortfall_is_reported():
    splits = frame_scan(unrelated(100), parent=["x"] * 98 + [None] * 2).split(parent="parent")
    summary = splits.summary()
    assert sizes(splits) == [98, 1, 1]
    assert summary["largest_family"] == {"rows": 98, "share": 0.98}
    assert "1.0% of the rows, not 5.0%" in summary["warnings"][0]


@pytest.mark.parametrize("texts", [[], ["one row"], ["the same"] * 50])
def test_too_few_families_are_refused_and_nothing_is_written(run, tmp_path, texts):
    run("scan", write_corpus(tmp_path / "in.jsonl", texts), "--semantic", "off")
    assert "would be empty" in run("split", "-o", "out", "--all-rows", exit_code=2).output
    assert not (tmp_path / "out").exists()


@pytest.fixture(scope="module")
def dated():
    """Ten rows on ten days, from two sites. The last is a repost of the first, with a few more words."""
    texts = unrelated(9)
    days = [f"2024-03-{day:02}" for day in range(1, 11)]
    return frame_scan([*texts, texts[0] + " more words at the end"], date=days, site=["a"] * 8 + ["b"] * 2)


@pytest.mark.parametrize(
    "by",
    [
        {"by_time": "date", "test": "2024-03-09"},
        {"by_source": "site", "test": "b"},
    ],
)
@pytest.mark.parametrize(
    ("reposts", "original", "repost"),
    [("keep-train", "train", "dropped"), ("keep-test", "dropped", "test"), ("move", "train", "train")],
)
def test_a_repost_across_the_boundary_is_resolved_and_no_row_is_lost(tmp_path, dated, by, reposts, original, repost):
    splits = dated.split(reposts=reposts, **by)
    assert places(splits) == dict(enumerate([original, *["train"] * 7, "test", repost]))
    splits.write(tmp_path / "out")
    assert sorted(pd.concat(map(pd.read_parquet, (tmp_path / "out").glob("*.parquet")))["id"]) == list(range(10))
    [listed] = read_jsonl(tmp_path / "out" / "reposts.jsonl")
    assert {listed["id"], listed["family_of"]} == {0, 9}


@pytest.mark.parametrize("reposts", ["keep-train", "move"])
def test_time_boundaries_meet_the_ratios_after_reposts_are_resolved(reposts):
    texts = unrelated(400)
    texts[301::2] = [f"{text} seen before" for text in texts[:50]]
    splits = frame_scan(texts, day=range(400)).split(by_time="day", ratios=(8, 1, 1), reposts=reposts)
    assert len(splits.reposts) == 50
    assert np.divide(sizes(splits), sum(sizes(splits))) == pytest.approx([0.8, 0.1, 0.1], abs=0.005)
    assert np.flatnonzero(splits.mask("validation")).max() < np.flatnonzero(splits.mask("test")).min()


def test_a_text_is_as_old_as_its_first_copy_though_a_later_one_was_kept():
    texts = unrelated(3)
    result = frame_scan([*texts, texts[0]], id=[9, 1, 2, 3], day=[1, 1, 2, 2])
    assert places(result.split(by_time="day", test=2)) == {9: "removed", 1: "train", 2: "test", 3: "dropped"}


def test_a_year_beside_dates_is_a_year_and_undated_rows_go_to_train():
    result = frame_scan(unrelated(4), date=["2023-05-01", None, "2024-02-01", "2025-02-01"])
    place = places(result.split(by_time="date", validation="2024", test="2025"))
    assert place == {0: "train", 1: "train", 2: "validation", 3: "test"}


def test_sources_that_are_not_named_are_held_out_whole():
    sites = np.array([f"site {row % 10}" if row < 100 else "" for row in range(110)])
    splits = frame_scan(unrelated(110), site=sites).split(by_source="site", ratios=(9, 1, 1))
    assert [len(set(sites[splits.mask(name)])) for name in NAMES] == [9, 1, 1]
    assert splits.mask("train")[100:].all()


def test_chunks_carry_their_parents_id_and_join_to_its_text(run, tmp_path):
    texts = [*planted(10, length=25), "", "  !!  ", " 开头 has spaces, and ends. "]
    run("scan", write_corpus(tmp_path / "in.jsonl", texts), "--semantic", "off")
    run("split", "-o", "out", "--ratios", "1,1", "--chunk", 4)
    for name in ("train", "test"):
        rows, chunks = (read_jsonl(tmp_path / "out" / f"{name}{end}.jsonl") for end in ("", "-chunks"))
        joined = {}
        for chunk in chunks:
            assert len(oracles.tokens(chunk["text"])) <= 4
            joined[chunk["parent_id"]] = joined.get(chunk["parent_id"], "") + chunk["text"]
        assert joined == {row["id"]: row["text"] for row in rows}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--ratios 90", "three numbers"),
        ("--ratios 90,-5,5", "three numbers"),
        ("--ratios 0,0,0", "three numbers"),
        ("--ratios 1,nan", "three numbers"),
        ("--parent origin", "no column 'origin'"),
        ("--by-source site --test c", "no value 'c'"),
        ("--by-source site", "need as many sources"),
        ("--by-time site", "neither a number nor"),
        ("--by-time day --test soon", "Write the start"),
        ("--by-time day --test 99", "no row falls in it"),
        ("--by-time day --validation 5 --test 3", "must start before"),
        ("--by-time day --by-source site", "not both"),
        ("--test a", "needs a column"),
        ("--audit site --parent day", "does not apply"),
        ("--train a", "only to --audit"),
    ],
)
def test_mistakes_are_refused_with_their_cause(run, tmp_path, arguments, cause):
    rows = [{"text": text, "site": "ab"[day % 2], "day": day} for day, text in enumerate(unrelated(9))]
    run("scan", write_jsonl(tmp_path / "in.jsonl", rows), "--semantic", "off")
    assert cause in run("split", "-o", "out", *arguments.split(), exit_code=2).output
