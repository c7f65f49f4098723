"""A disk that is full, a workspace that is read-only, and tables that are damaged."""

import subprocess

import pytest
from support.corpora import planted, read_jsonl, write_corpus, write_jsonl
from support.leaks import TEA, asked, found, hidden, search
from support.processes import UNPRIVILEGED, contents, damage, finish, limited, partial_files, tables, wait_for
from support.screens import notices, open_screen, rerun

import reviewer

TEXTS = planted(30, length=150, most_edits=2)
FULL = limited("fsize", 40_000)


@pytest.fixture
def workspace(run, tmp_path):
    run("scan", write_corpus(tmp_path / "corpus.jsonl", TEXTS), "--semantic", "off")
    run("labels", "import", labels(tmp_path, 1))
    return tmp_path / "review"


def labels(folder, count):
    rows = [{"a": TEXTS[2 * i], "b": TEXTS[2 * i + 1], "label": "distinct"} for i in range(count)]
    return write_jsonl(folder / "labels.jsonl", rows)


def state(workspace):
    result = reviewer.load(workspace)
    return result.summary(), result.removed().to_json(), result.workspace.log.events("label")


def test_on_a_full_disk_each_writer_says_so_and_changes_nothing(workspace, tmp_path, run):
    before, larger = state(workspace), write_corpus(tmp_path / "larger.jsonl", planted(1000))
    assert "File too large" in finish("scan", larger, "--semantic", "off", under=FULL, exit_code=2)
    assert "disk has room" in finish("labels", "import", labels(tmp_path, 30), under=FULL, exit_code=2)
    assert "File too large" in finish("export", "-o", "out", under=limited("fsize", 9_000), exit_code=2)
    assert state(workspace) == before
    assert not (tmp_path / "out").exists()
    assert partial_files(tmp_path) == []
    assert run("labels", "import", "labels.jsonl", "--json")["imported"] == 29


def test_a_summary_that_finds_no_room_is_an_error(workspace):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        assert "No space left on device" in finish("explain", "d0", stdout=full, exit_code=2)


def test_a_read_only_workspace_can_be_read_and_exported_and_refuses_changes(workspace, tmp_path):
    before = contents(workspace)
    subprocess.run(["chmod", "-R", "a-w", workspace], check=True)
    try:
        finish("export", "-o", "out", under=UNPRIVILEGED)
        assert "Permission denied" in finish("scan", "corpus.jsonl", under=UNPRIVILEGED, exit_code=2)
        assert "writable" in finish("labels", "import", labels(tmp_path, 2), under=UNPRIVILEGED, exit_code=2)
    finally:
        subprocess.run(["chmod", "-R", "u+w", workspace], check=True)
    assert len(read_jsonl(tmp_path / "out/kept.jsonl")) == reviewer.load(workspace).summary()["kept"]
    assert contents(workspace) == before


@pytest.mark.parametrize("harm", [damage, lambda path: path.write_bytes(b""), lambda path: path.unlink()])
def test_any_damaged_table_is_rebuilt_by_the_next_command(workspace, run, tmp_path, harm):
    run("pairs", "-o", "before.csv", "--with-text")
    assert tables(workspace)
    for number in range(len(tables(workspace))):
        harm(sorted(tables(workspace), key=lambda path: path.stat().st_size)[number])
        assert "rebuilt" in run("pairs", "-o", "after.csv", "--with-text", "--overwrite").stderr
        assert (tmp_path / "after.csv").read_bytes() == (tmp_path / "before.csv").read_bytes()


def test_a_damaged_leak_search_is_rebuilt_by_the_command_and_by_the_page(run, tmp_path):
    before, pointer = found(search(tmp_path, [hidden(asked(TEA))])), tmp_path / "review/leaks/search.json"
    damage(next(tmp_path.glob("review/leaks/*.arrow")))
    assert "rebuilt" in run("leaks").stderr
    damage(next(tmp_path.glob("review/leaks/*.arrow")))
    damaged, screen = pointer.read_bytes(), open_screen(tmp_path / "review", "leaks")
    assert notices(screen) == []
    wait_for(lambda: pointer.read_bytes() != damaged)
    assert rerun(screen).metric[0].value == "1 of 3"
    assert found(reviewer.load_leaks()) == before


def test_tables_are_not_rebuilt_from_an_input_that_changed_and_labels_still_come_out(workspace, run, tmp_path):
    damage(tables(workspace)[0])
    write_corpus(tmp_path / "corpus.jsonl", TEXTS[:4])
    assert "corpus.jsonl has changed" in run("export", "-o", "out", exit_code=2).stderr
    assert run("labels", "export", "-o", "saved.csv", "--json")["labels"] == 1
    assert "input" in run("labels", "export", "-o", "corpus.jsonl", "--overwrite", exit_code=2).stderr


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"format": 1, "rec'])
def test_a_damaged_record_asks_for_a_scan_which_repairs_it(workspace, run, content):
    before = state(workspace)
    for name in ("scan.json", "jobs/scan.json"):
        (workspace / name).write_text(content)
    assert "Scan again" in run("export", "-o", "out", exit_code=2).stderr
    run("scan", "corpus.jsonl", "--semantic", "off")
    assert state(workspace) == before


@pytest.mark.parametrize("command", ["export", "split", "experiment"])
def test_an_input_that_changed_since_the_scan_is_not_exported(workspace, run, tmp_path, command):
    write_corpus(tmp_path / "corpus.jsonl", TEXTS[::-1])
    assert "corpus.jsonl has changed since the scan" in run(command, "-o", "out", exit_code=2).stderr
    assert not (tmp_path / "out").exists()
