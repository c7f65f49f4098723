"""A real local Ray instance, in a network namespace that has only loopback where one can be made."""

import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from support.corpora import planted, words, write_corpus, write_jsonl

import reviewer

# Linux starts a new namespace with loopback down. 0x8914 is SIOCSIFFLAGS, and 1 is IFF_UP.
LOOPBACK_UP = "import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 1)); "
UNSHARE = ["unshare", "--map-root-user", "--net"]


def start_isolated(*arguments, **variables):
    can = shutil.which("unshare") and subprocess.run([*UNSHARE, "true"], capture_output=True).returncode == 0
    prefix, script = (UNSHARE, LOOPBACK_UP) if can else ([], "")
    return psutil.Popen(
        [*prefix, sys.executable, "-c", script + "import reviewer.__main__", *arguments, "--engine", "ray"],
        env=os.environ | variables,
    )


def kill_a_busy_worker(process):
    """Returns the command lines of all the processes that Ray had started by then."""
    while process.poll() is None:
        with suppress(psutil.Error):
            started = {child: " ".join(child.cmdline()) for child in process.children(recursive=True)}
            for child, title in started.items():
                if title.startswith("ray::_run"):
                    child.kill()
                    return list(started.values())
        time.sleep(0.01)
    raise AssertionError("No task ran on Ray.")


def test_ray_gives_the_default_engines_scan_even_when_a_worker_is_killed(tmp_path):
    chance = random.Random(0)
    page, pairs = " ".join(words(chance, 150)), planted(6000, length=150)
    texts = [
        *pairs,
        *pairs[:100],
        *(f"{page} {number % 2} {' '.join(words(chance, 2))}" for number in range(2500)),
        page[:200],
    ]
    corpus = write_corpus(tmp_path / "corpus.jsonl", texts)
    expected = reviewer.scan(corpus, semantic="off")
    process = start_isolated("scan", corpus, "--semantic", "off", "-w", tmp_path / "review")
    started = kill_a_busy_worker(process)
    assert process.wait(240) == 0
    found = reviewer.load(tmp_path / "review")
    assert found.scan.fingerprint == expected.scan.fingerprint
    assert found.removed().equals(expected.removed())
    assert found.scan.record.counts == expected.scan.record.counts
    assert "--node_ip_address=127.0.0.1" in next(line for line in started if "raylet/raylet" in line)
    assert not any("dashboard/dashboard.py" in line for line in started)


def test_ray_gives_the_default_engines_leak_search(tmp_path):
    texts = planted(3000, length=150)
    corpus = write_corpus(tmp_path / "corpus.jsonl", texts)
    items = write_jsonl(tmp_path / "items.jsonl", [{"question": text[40:140]} for text in texts[::101]])
    expected = reviewer.find_leaks(items, corpus, semantic="off").hits()
    process = start_isolated("leaks", items, "--corpus", corpus, "--semantic", "off", "-w", tmp_path / "review")
    assert process.wait(240) == 0
    assert len(expected) >= 60
    assert reviewer.load_leaks(tmp_path / "review").hits().equals(expected)


def test_ray_gives_the_default_engines_semantic_candidates(tmp_path):
    texts = ["我喜欢猫", "猫是我最喜欢的动物", "How do I reset my password?", "How can I change my password?", "dog"]
    corpus = write_corpus(tmp_path / "corpus.jsonl", texts)
    expected = reviewer.scan(corpus, semantic="fast").scan.pairs
    # The namespace reaches no hub, so the model comes from the cache that the first scan filled.
    process = start_isolated("scan", corpus, "--semantic", "fast", "-w", tmp_path / "review", HF_HUB_OFFLINE="1")
    assert process.wait(240) == 0
    found = reviewer.load(tmp_path / "review").scan.pairs
    assert found.keys.tolist() == expected.keys.tolist()
    assert found.size == 2
    assert found.cosine == pytest.approx(expected.cosine, abs=0.005)
