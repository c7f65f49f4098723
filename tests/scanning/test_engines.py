"""Files laid out as datatrove, text-dedup and NeMo Curator write them."""

import json
import struct
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from support.graphs import chain, near_copies, receipts

import reviewer
from reviewer.calibration.certification import certify
from reviewer.cli.main import main
from reviewer.deciding.policy import KeepRule
from reviewer.errors import ReviewerError

ROWS = [{"id": "empty", "text": ""}, *chain(4), {"id": "other", "text": "nothing like the rest"}]
LINKED = {("v0", "v1"), ("v2", "other")}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, rows):
    Path(name).parent.mkdir(exist_ok=True)
    if name.endswith(".parquet"):
        pq.write_table(pa.Table.from_pylist(rows), name)
    else:
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


def table(names, *rows, file="found.parquet"):
    return write(file, [dict(zip(names.split(), row, strict=True)) for row in rows])


def binary(name, *numbers):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(struct.pack(f"<{len(numbers)}I", *numbers))
    return name


def scan(rows=ROWS, **engine):
    return reviewer.scan(write("data.jsonl", rows), semantic="off", **engine)


def assert_candidates(result, expected):
    pairs = result.pairs()
    assert set(map(frozenset, zip(pairs.id_a, pairs.id_b, strict=True))) == set(map(frozenset, expected))
    assert set(pairs.channels) == {"imported"}


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        ("id_a id_b", [("v0", "v1"), ("v1", "v0"), ("other", "v2"), ("v3", "v3"), ("empty", "v3")]),
        ("left right", sorted(LINKED)),
        ("id max_id cosine_sim_score", [(*pair, 0.5) for pair in LINKED]),
        ("_curator_dedup_id_x _curator_dedup_id_y", [(1, 2), (3, 5)]),
    ],
)
def test_given_pairs_are_the_only_candidates_and_only_true_ones_remove(names, rows):
    result = scan(pairs=table(names, *rows))
    assert_candidates(result, LINKED)
    assert receipts(result) == {"v1": "v0"}
    texts = result.pairs(with_text=True)
    assert texts.jaccard.tolist() == reviewer.score(texts.a, texts.b, semantic="off").jaccard.tolist()


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        ("id group", [("v0", "x"), ("v1", "x"), ("v2", "y"), ("other", "y"), ("v3", None)]),
        ("__INDEX__ __CLUSTER__", [(0, 0), (1, 1), (2, 1), (3, 3), (4, 4), (5, 3)]),
        ("__INDEX__ __CLUSTER__", [(2, 1), (5, 3)]),
        ("_curator_dedup_id _duplicate_group_id", [(1, 70), (2, 70), (3, 9), (5, 9)]),
    ],
)
def test_clusters_are_read_by_id_or_by_row_number(names, rows):
    assert_candidates(scan(clusters=table(names, *rows)), LINKED)


def test_datatroves_documents_in_no_cluster_do_not_form_one():
    clusters = zip(ROWS, [-1, 0, 0, -1, -1, -1], strict=True)
    found = write("out.jsonl", [row | {"metadata": {"minhash_cluster_id": number}} for row, number in clusters])
    assert_candidates(scan(clusters=found), [("v0", "v1")])


def test_datatroves_own_ids_name_rows_of_a_corpus_without_any():
    found = table("id minhash_cluster_id", ("data.jsonl/1", 0), ("data.jsonl/2", 0))
    assert receipts(scan([{"text": row["text"]} for row in ROWS], clusters=found)) == {"3": "2"}


def test_datatroves_binary_files_count_documents_by_task_and_skip_empty_ones():
    files = [write("in/a.jsonl", ROWS[:3]), write("in/b.jsonl", ROWS[3:])]
    binary("buckets/00000_00.dups", 0, 0, 0, 1, 2**32 - 1, 2**32 - 1, 1, 1)
    binary("buckets/00001_00.dups", 1, 0, 1, 2)
    binary("remove/000000.clusters", 0, 0, 1, 0)
    binary("remove/000001.clusters", 0, 1, 2, 1)
    one_task = binary("00000_00.dups", 0, 0, 0, 1, 0, 2, 0, 4)
    for engine in ({"pairs": "buckets"}, {"clusters": "remove"}, {"pairs": one_task}):
        assert_candidates(reviewer.scan(files, semantic="off", **engine), LINKED)


def test_nemos_ids_are_joined_on_the_corpus_own_column_when_it_has_one():
    rows = [row | {"_curator_dedup_id": 100 - i} for i, row in enumerate(ROWS)]
    assert_candidates(scan(rows, clusters=table("_curator_dedup_id group", (99, 1), (98, 1))), [("v0", "v1")])


def test_pairs_given_as_clusters_compare_all_that_they_connect():
    found = table("id_x id_y", ("v0", "v1"), ("v1", "v2"))
    assert_candidates(scan(clusters=found), [("v0", "v1"), ("v1", "v2"), ("v0", "v2")])


def test_a_few_unknown_ids_are_counted():
    result = scan(pairs=table("id_a id_b", *LINKED, ("v0", "gone")))
    assert {spot.name: spot.count for spot in result.blind_spots()}["unknown_ids"] == 1


@pytest.mark.parametrize(
    ("kind", "make", "cause"),
    [
        ("pairs", lambda: table("id_a id_b", (0, 1)), "1 of the 1 entries"),
        ("pairs", lambda: table("id group", ("v0", 1)), "Give it as --clusters"),
        ("clusters", lambda: table("id", ("v0",)), "holds no clusters"),
        ("clusters", lambda: table("cluster", (1,)), "no column that names a document"),
        ("clusters", lambda: binary("clusters.pickle", 1), "pickle"),
        ("pairs", lambda: binary("0.dups", 1, 2, 3), "cut short"),
        ("pairs", lambda: binary("0.dups", 0, 1, 3, 0), "do not fit"),
        ("pairs", lambda: "missing.csv", "No file matches"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_with_the_cause(kind, make, cause):
    with pytest.raises(ReviewerError, match=cause):
        scan(**{kind: make()})


def test_a_huge_cluster_is_compared_with_pivots_and_leaves_one_under_any_rule():
    rows = [*near_copies(2000), {"id": "stray", "text": "much longer and unrelated " * 200, "quality": -1}]
    result = scan(rows, clusters=table("id cluster", *((row["id"], 7) for row in rows)))
    assert result.scan.pairs.size < 2 * len(rows)
    assert {spot.name: spot.count for spot in result.blind_spots()}["pivoted_texts"] == len(rows)
    assert result.keep.sum() == 2
    assert sorted(result.with_policy(keep=KeepRule("lowest", "quality")).kept().quality) == [-1, 0]


def test_the_command_opens_the_pairs_to_labelling_and_calibration():
    arguments = ["scan", write("data.jsonl", ROWS), "--semantic", "off", "--pairs", table("id1 id2", *LINKED)]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    result = reviewer.load()
    assert result.scan.record.engine_file.kind == "pairs"
    assert set(certify(result).queue.tolist()) <= set(result.scan.pair_keys.tolist()) and len(certify(result).queue)
    assert CliRunner().invoke(main, ["pairs", "-o", "found.parquet", "--overwrite"]).exit_code == 2
    assert "not both" in CliRunner().invoke(main, [*arguments, "--clusters", "found.parquet"]).stderr
