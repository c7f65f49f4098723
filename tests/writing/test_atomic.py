import subprocess
import sys
from pathlib import Path

import pytest

from reviewer.errors import ReviewerError
from reviewer.writing.atomic import atomic_file, atomic_folder


def publish(path, files, **options):
    with atomic_folder(path, **options) as folder:
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)


def visible(folder):
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {name: (folder / name).read_text() for name in names if not name.startswith(".")}


def test_a_failure_leaves_no_trace(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyError), atomic_file(tmp_path / "a") as file, atomic_folder(tmp_path / "out") as folder:
        file.write_text("new")
        (folder / "b").write_text("new")
        raise KeyError
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


def test_overwriting_replaces_all_earlier_output_and_nothing_else(tmp_path):
    publish(tmp_path, {"kept/a.txt": "1", "report.html": "1"})
    (tmp_path / "kept/mine.txt").write_text("mine")
    with pytest.raises(ReviewerError, match="--overwrite"):
        publish(tmp_path, {"report.html": "2"})
    publish(tmp_path, {"report.html": "2"}, overwrite=True)
    assert visible(tmp_path) == {"kept/mine.txt": "mine", "report.html": "2"}


def test_a_file_that_is_not_ours_is_never_replaced(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(ReviewerError, match="not earlier output"):
        publish(tmp_path, {"kept.csv": "1", "report.html": "1"}, overwrite=True)
    assert visible(tmp_path) == {"report.html": "mine"}


def test_earlier_output_that_is_now_an_input_stays(tmp_path):
    publish(tmp_path / "out", {"kept.csv": "1"})
    with pytest.raises(ReviewerError, match="is an input"):
        publish(tmp_path / "out", {"train.csv": "2"}, overwrite=True, inputs=[tmp_path / "out/kept.csv"])
    assert visible(tmp_path / "out") == {"kept.csv": "1"}


def test_a_swap_that_fails_midway_restores_the_earlier_output(tmp_path):
    publish(tmp_path, {"a": "1"})
    (tmp_path / "kept").write_text("in the way")
    with pytest.raises(ReviewerError):
        publish(tmp_path, {"a": "2", "kept/b": "2"}, overwrite=True)
    assert visible(tmp_path) == {"a": "1", "kept": "in the way"}


def test_the_current_folder_can_take_the_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("input.csv").write_text("mine")
    for text in "12":
        publish(Path(), {"kept.csv": text}, overwrite=True, inputs=[Path("input.csv")])
    assert visible(Path()) == {"input.csv": "mine", "kept.csv": "2"}


def test_a_killed_writer_leaves_the_earlier_output_whole(tmp_path):
    publish(tmp_path, {"a": "1", "b": "1"})
    code = (
        "import os, sys; from reviewer.writing.atomic import atomic_folder\n"
        "with atomic_folder(sys.argv[1], overwrite=True) as folder:\n"
        "    (folder / 'a').write_text('2'); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path]).returncode == -9
    assert visible(tmp_path) == {"a": "1", "b": "1"}


def test_running_out_of_room_names_the_cause_and_leaves_nothing(tmp_path):
    code = (
        "import resource, sys, numpy as np\n"
        "from reviewer.arrays import table_of\n"
        "from reviewer.writing.tables import ReviewerError, write_table\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
        "for suffix in ('csv', 'parquet', 'xlsx'):\n"
        "    try: write_table(table_of({'n': np.arange(5000)}), f'{sys.argv[1]}/a.{suffix}')\n"
        "    except ReviewerError as error: print(error)"
    )
    result = subprocess.run([sys.executable, "-B", "-c", code, tmp_path], capture_output=True, text=True)
    assert (result.stdout.count("File too large"), result.stderr) == (3, "")
    assert not list(tmp_path.iterdir())


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").write_text("")
    with pytest.raises(ReviewerError, match=r"Can't write .*out"):
        publish(tmp_path / "file/out", {"a": "1"})
    with pytest.raises(ReviewerError, match="is a file"):
        publish(tmp_path / "file", {"a": "1"})
