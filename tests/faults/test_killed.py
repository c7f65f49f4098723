"""Scans and exports that are killed, interrupted or started twice."""

import random
import signal
import time

import pytest
from support.corpora import found_pairs, planted, scan, words, write_corpus
from support.processes import finish, partial_files, start, tables, wait_for, wait_for_work

import reviewer
from reviewer.store.labels import label_entry

EARLIER, LATER = planted(20), planted(3000, length=60, seed=1)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("input") / "corpus.jsonl", LATER)


@pytest.fixture
def scanning(corpus, tmp_path):
    """Starts a scan, and returns its process once it is at work."""
    processes = []

    def started():
        since = time.time()
        processes.append(start("scan", corpus, "--semantic", "off", "-w", tmp_path))
        wait_for_work(processes[-1], tmp_path, since)
        return processes[-1]

    yield started
    for process in processes:
        process.kill()
        process.communicate()


def outcome(workspace):
    result = reviewer.load(workspace)
    return result.scan.fingerprint, result.removed().to_json(), len(result.decisions.labelled)


def test_a_scan_killed_at_20_moments_leaves_a_whole_result_and_a_rerun_ends_the_same(scanning, tmp_path):
    durations = []
    for _ in range(2):  # The first may have to compile.
        undisturbed, since = scanning(), time.monotonic()
        assert undisturbed.wait() == 0
        durations.append(time.monotonic() - since)
    duration, files = min(durations), len(tables(tmp_path))
    reviewer.load(tmp_path).workspace.log.append(label_entry(*LATER[:2], "distinct"))
    later = outcome(tmp_path)

    chance, survived = random.Random(0), 0
    scan(EARLIER, tmp_path)
    earlier = outcome(tmp_path)
    for _ in range(20):
        process = scanning()
        time.sleep(chance.uniform(0, duration))
        process.kill()
        process.wait()
        assert len(partial_files(tmp_path)) <= 2
        if (found := outcome(tmp_path)) == later:
            scan(EARLIER, tmp_path)
        else:
            assert found == earlier
            survived += 1
    assert survived

    assert scanning().wait() == 0
    assert outcome(tmp_path) == later
    assert (partial_files(tmp_path), len(tables(tmp_path))) == ([], files)


def test_a_scan_killed_while_saving_says_so_and_the_next_clears_what_it_left(scanning, tmp_path):
    scan(EARLIER, tmp_path)
    earlier, files = outcome(tmp_path), set(tables(tmp_path))
    process = scanning()
    assert wait_for(lambda: set(tables(tmp_path)) - files, process)
    process.kill()
    process.wait()
    assert "stopped before it finished" in reviewer.load(tmp_path).workspace.scanning.status().error
    scan(EARLIER, tmp_path)
    assert outcome(tmp_path) == earlier
    assert (partial_files(tmp_path), len(tables(tmp_path))) == ([], len(files))


def test_a_second_scan_is_refused_and_the_first_goes_on(scanning, corpus, tmp_path):
    first = scanning()
    first.send_signal(signal.SIGSTOP)
    assert "Another scan is running" in finish("scan", corpus, "-w", tmp_path, exit_code=2)
    first.send_signal(signal.SIGCONT)
    assert first.wait() == 0
    assert reviewer.load(tmp_path).scan.size == len(LATER)


def test_ctrl_c_ends_a_scan_in_one_line_and_keeps_the_earlier_one(scanning, tmp_path):
    scan(EARLIER, tmp_path)
    earlier, process = outcome(tmp_path), scanning()
    process.send_signal(signal.SIGINT)
    errors = process.communicate()[1]
    assert (process.returncode, errors.splitlines()[-1]) == (130, "Interrupted.")
    assert "Traceback" not in errors
    assert (outcome(tmp_path), partial_files(tmp_path)) == (earlier, [])


def test_a_killed_export_leaves_no_output_and_the_next_clears_what_it_left(corpus, tmp_path, run):
    run("scan", corpus, "--semantic", "off")
    process = start("export", "-o", "out")
    assert wait_for(lambda: partial_files(tmp_path), process)
    process.kill()
    process.communicate()
    assert partial_files(tmp_path)
    assert not (tmp_path / "out").exists()
    run("export", "-o", "out")
    assert partial_files(tmp_path) == []


def test_a_killed_semantic_stage_keeps_the_lexical_result_and_resumes_from_its_cache(tmp_path, run, monkeypatch):
    from reviewer.semantic.encoder import Encoder

    chance = random.Random(0)
    # The model skips spaces, so these fill several of the cache's steps at little cost.
    texts = [(" " * 800).join(words(chance, 4)) for _ in range(300)]
    corpus = write_corpus(tmp_path / "corpus.jsonl", texts)
    process = start("scan", corpus, "--semantic", "full")
    assert wait_for(lambda: list(tmp_path.glob("review/vectors/*/[!.]*")), process)
    process.kill()
    process.communicate()
    assert reviewer.load("review").summary()["documents"] == 300
    assert reviewer.load("review").summary()["semantic"] == "pending"

    seen, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, texts: (seen.extend(texts), encode(self, texts))[1])
    assert run("scan", corpus, "--semantic", "full", "--json")["semantic"] == "full"
    assert 0 < len(seen) < 300
    run("scan", corpus, "--semantic", "full", "-w", "undisturbed")
    resumed, undisturbed = (found_pairs(reviewer.load(name)) for name in ("review", "undisturbed"))
    shared = resumed.keys() & undisturbed.keys()  # The shape of a batch moves a cosine, and so a pair at the floor.
    assert len(shared) > 0.9 * len(undisturbed)
    assert max(abs(resumed[key].cosine - undisturbed[key].cosine) for key in shared) < 0.01
