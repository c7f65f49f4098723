"""Workspaces and inputs that are moved or copied, and rows that come back in another shape."""

import random
import shutil

import pytest
from support.corpora import read_jsonl, scan, write_corpus, write_jsonl
from support.graphs import chain
from support.leaks import TEA, asked, hidden, write_inputs
from support.processes import contents, damage, tables

import reviewer
from reviewer.grouping import actions
from reviewer.grouping.group import Group
from reviewer.grouping.ranking import ranking
from reviewer.scanning.pairs import pair_keys
from reviewer.store.labels import label_entry

TEXTS = ["one text", "one text", hidden(asked(TEA))]


@pytest.fixture
def project(run, tmp_path):
    """A folder with data and a workspace, which holds a scan and a leak search."""
    (tmp_path / "project/data").mkdir(parents=True)
    benchmark, _ = write_inputs(tmp_path / "project/data", TEXTS)
    run("scan", "project/data/c*.jsonl", "--semantic", "off", "-w", "project/review")
    run("leaks", benchmark, "--corpus", "project/data/corpus.jsonl", "--semantic", "off", "-w", "project/review")
    return tmp_path / "project"


def exported(run, workspace, out):
    run("export", "-o", out, "-w", workspace, "--overwrite")
    return [row["id"] for row in read_jsonl(out / "kept.jsonl")]


def test_a_workspace_moved_with_its_data_exports_rebuilds_and_protects_its_inputs(project, run, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    workspace = project.rename(tmp_path / "elsewhere/renamed") / "review"
    assert exported(run, workspace, tmp_path / "out") == ["d0", "d2"]
    run("leaks", "-o", "clean", "--cut", "-w", workspace)
    assert TEA["question"] not in (tmp_path / "clean/clean.jsonl").read_text("utf-8")
    corpus = workspace.parent / "data/corpus.jsonl"
    assert "input" in run("pairs", "-o", corpus, "--overwrite", "-w", workspace, exit_code=2).stderr
    damage(tables(workspace)[0])
    assert exported(run, workspace, tmp_path / "out") == ["d0", "d2"]


def test_a_workspace_moved_alone_finds_its_data_where_it_was(project, run, tmp_path):
    assert exported(run, (project / "review").rename(tmp_path / "moved"), tmp_path / "out") == ["d0", "d2"]


def test_a_moved_workspace_finds_the_inputs_that_it_holds(tmp_path):
    scan(TEXTS, tmp_path / "review")
    assert reviewer.load((tmp_path / "review").rename(tmp_path / "moved")).export(tmp_path / "out")["kept"] == 2


def test_a_copy_takes_decisions_of_its_own(project, run, tmp_path):
    before = contents(project)
    shutil.copytree(project / "review", tmp_path / "copy")
    run("keep", "--copies", "2", "-w", "copy")
    assert exported(run, "copy", tmp_path / "out") == ["d0", "d1", "d2"]
    assert contents(project) == before


def test_data_moved_alone_is_missed_and_a_scan_there_keeps_the_decisions(project, run, tmp_path):
    run("keep", "--copies", "2", "-w", project / "review")
    moved = (project / "data/corpus.jsonl").rename(tmp_path / "renamed.jsonl")
    assert "scan it where it is now" in run("export", "-o", "out", "-w", project / "review", exit_code=2).stderr
    run("scan", moved, "--semantic", "off", "-w", project / "review")
    assert exported(run, project / "review", tmp_path / "out") == ["d0", "d1", "d2"]


def test_another_file_of_the_same_name_and_size_is_not_exported_in_its_place(project, run, tmp_path):
    moved = project.rename(tmp_path / "moved")
    write_corpus(moved / "data/corpus.jsonl", TEXTS[::-1])
    assert "has changed" in run("export", "-o", "out", "-w", moved / "review", exit_code=2).stderr


def link(result, *rows):
    return int(pair_keys(*result.scan.text_of[list(rows)].reshape(2, 1))[0])


DECISIONS = {
    "label": lambda result: result.workspace.log.append(
        label_entry(*(row["text"] for row in chain(5)[:2]), "distinct")
    ),
    "cut": lambda result: actions.cut(result, link(result, 0, 1)),
    "take out": lambda result: actions.take_out(result, 1),
    "pin": lambda result: actions.pin(result, 1),
    "keep all": lambda result: actions.keep_all(Group(ranking(result, False), 0)),
    "confirm": lambda result: (
        actions.confirm(Group(ranking(result, False), 0)),
        result.with_policy(jaccard=1.0).apply(),
    ),
}


@pytest.mark.parametrize("decision", DECISIONS)
def test_a_decision_applies_after_a_rescan_with_other_settings_ids_and_order(run, tmp_path, decision):
    def kept():
        return set(reviewer.load("review").kept()["text"])

    rows = chain(5)
    for workspace in ("review", "undecided"):
        run("scan", write_jsonl(tmp_path / "first.jsonl", rows), "--semantic", "off", "-w", workspace)
    DECISIONS[decision](reviewer.load("review"))
    before = kept()
    assert before != set(reviewer.load("undecided").with_policy(reviewer.load("review").policy).kept()["text"])
    again = write_corpus(tmp_path / "again.jsonl", [row["text"] for row in random.Random(1).sample(rows, 5)])
    run("scan", again, "--semantic", "off", "--shingle-size", "2", "--floor", "0.7", "--permutations", "64")
    assert kept() == before
