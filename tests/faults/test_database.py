"""`review.sqlite` under damage, and between schema versions."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support.corpora import planted, write_corpus
from support.processes import contents, finish

from reviewer.errors import ReviewerError
from reviewer.store import database
from reviewer.store.labels import label_entry, labelled_pairs
from reviewer.store.log import Log

TEXTS = planted(10)
HARMS = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "header overwritten": lambda data: bytes(100) + data[100:],
    "a page overwritten": lambda data: data[:4096] + b"\xa5" * 4096 + data[8192:],
    "an event garbled": lambda data: data.replace(b'"label": ', b'"label"; ', 1),
    "a text garbled": lambda data: data.replace(TEXTS[0][:20].encode(), b"\xff" * 20),
}


@pytest.fixture
def path(run, tmp_path):
    run("scan", write_corpus(tmp_path / "corpus.jsonl", TEXTS), "--semantic", "off")
    log = Log(tmp_path / "review/review.sqlite")
    for a, b in zip(TEXTS[::2], TEXTS[1::2], strict=True):
        log.append(label_entry(a, b, "similar"))
    return log.database.path


def query(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(statement).fetchall()


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_database_is_left_alone_until_restore_brings_every_label_back(path, run, harm):
    path.write_bytes(damaged := HARMS[harm](path.read_bytes()))
    before = contents(path.parent)
    assert "reviewer restore" in run("labels", "export", "-o", "labels.csv", exit_code=2).stderr
    assert contents(path.parent) == before
    run("restore")
    assert run("labels", "export", "-o", "labels.csv", "--json")["labels"] == 10
    assert [each.read_bytes() for each in path.parent.glob("damaged-*")] == [damaged]


def test_a_deleted_database_is_not_silently_started_afresh(path, run):
    path.unlink()
    for command in (["scan", "corpus.jsonl"], ["serve", "--no-browser"]):
        assert "reviewer restore" in finish(*command, exit_code=2)
    assert not path.exists()
    finish("restore")
    assert len(labelled_pairs(Log(path))) == 10


def test_damage_never_reaches_the_backups_and_a_damaged_backup_is_passed_over(path, run):
    log = Log(path)
    path.write_bytes(path.read_bytes().replace(TEXTS[0][:20].encode(), b"x" * 20))
    before = contents(path.parent / "backups")
    log.append(label_entry("a", "b", "distinct"))
    assert contents(path.parent / "backups") == before
    (path.parent / "backups/review-99990101T00.sqlite").write_bytes(b"torn")
    assert "9999" not in run("restore", "--json")["backup"]
    assert TEXTS[0] in log.texts(labelled_pairs(log)[0].key).values()


def test_without_a_usable_backup_restore_changes_nothing(path, run):
    for each in (path, *Log(path).database.backups()):
        each.write_bytes(b"torn")
    before = contents(path.parent)
    assert "no usable backup" in run("restore", exit_code=2).stderr
    assert contents(path.parent) == before


def test_only_the_latest_backups_are_kept(path):
    for day in range(10, 25):
        (path.parent / f"backups/review-200001{day}T00.sqlite").touch()
    (log := Log(path)).append(label_entry("a", "b", "distinct"))
    assert len(log.database.backups()) == database.BACKUPS_KEPT
    assert query(log.database.backups()[0], "SELECT count(*) FROM events") == [(11,)]


def test_a_writer_killed_in_a_transaction_loses_nothing_that_was_committed(path):
    script = (
        "import os, pathlib, sys\nfrom reviewer.store.database import Database\n"
        "with Database(pathlib.Path(sys.argv[1])).transaction() as connection:\n"
        "    connection.execute('INSERT INTO texts VALUES (0, zeroblob(9000000))')\n    os.kill(os.getpid(), 9)"
    )
    size = path.stat().st_size
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -9
    assert path.stat().st_size > size
    assert len(labelled_pairs(Log(path))) == 10
    assert path.stat().st_size == size


def test_a_newer_schema_is_refused_untouched_even_by_a_process_that_was_already_running(path, run):
    running = Log(path)
    query(path, "PRAGMA user_version = 99")
    before = contents(path.parent)
    for command in ("scan corpus.jsonl", "export -o out", "labels import corpus.jsonl", "restore", "serve"):
        assert "newer reviewer" in run(*command.split(), exit_code=2).stderr
    with pytest.raises(ReviewerError, match="newer reviewer"):
        running.append(label_entry("a", "b", "distinct"))
    assert contents(path.parent) == before


def test_an_older_schema_is_copied_and_then_migrated_once(path, monkeypatch):
    version = len(database.MIGRATIONS)
    monkeypatch.setattr(database, "MIGRATIONS", (*database.MIGRATIONS, ("CREATE TABLE added (a)",)))
    for _ in range(2):
        assert len(labelled_pairs(Log(path))) == 10
    assert (query(path, "PRAGMA user_version"), query(path, "SELECT * FROM added")) == ([(version + 1,)], [])
    assert query(path.parent / f"backups/schema-{version}.sqlite", "PRAGMA user_version") == [(version,)]


def test_a_migration_that_fails_midway_is_rolled_back_whole(path, monkeypatch):
    before, steps = path.read_bytes(), (("CREATE TABLE added (a)",), ("DROP TABLE texts", "DROP TABLE absent"))
    monkeypatch.setattr(database, "MIGRATIONS", (*database.MIGRATIONS, *steps))
    with pytest.raises(ReviewerError, match="Nothing was changed"):
        Log(path)
    assert path.read_bytes() == before
