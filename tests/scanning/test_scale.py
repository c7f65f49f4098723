import os
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.corpora import planted, scan, words, write_corpus

import reviewer
from reviewer.arrays import strings, to_arrow, utf8_buffers
from reviewer.scanning import profiles, tiles
from reviewer.scratch import Stored
from reviewer.text import sources


@given(st.lists(st.text(max_size=20), min_size=1, max_size=20), st.data())
def test_any_rows_come_back_from_a_text_file(tmp_path_factory, texts, data):
    rows = data.draw(st.lists(st.integers(0, len(texts) - 1)))
    file = sources.TextFile(*(Stored.of(tmp_path_factory.getbasetemp(), each) for each in utf8_buffers(strings(texts))))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sources, "_WINDOW", 16)
        assert file.take(to_arrow(np.array(rows, np.int64))).to_pylist() == [texts[row] for row in rows]


def test_the_sizes_of_shards_and_tiles_change_nothing(monkeypatch):
    texts = planted(300, length=80) * 2
    whole = scan(texts).scan.fingerprint
    monkeypatch.setattr(profiles, "TASK_BYTES", 5000)
    monkeypatch.setattr(tiles, "TILE_BYTES", 3000)
    assert scan(texts).scan.fingerprint == whole


def test_tiles_read_each_text_of_a_large_clique_only_a_few_times():
    a, b = np.triu_indices(500, 1)
    steps = tiles.tiles(a, b, np.full(500, tiles.TILE_BYTES // 200))
    named = [len(set(a[step]) | set(b[step])) for step in steps]
    assert sorted(np.concatenate(steps)) == list(range(len(a)))
    assert max(named) < 400
    assert sum(named) <= 6 * 500


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux applies RLIMIT_DATA to mapped memory.")
def test_a_corpus_larger_than_the_memory_cap_scans(tmp_path):
    chance, cap = random.Random(0), 700 << 20
    lines = [" ".join(words(chance, 200)) for _ in range(20_000)]
    documents = ("\n".join(chance.sample(lines, 20)) for _ in range(40_000))
    with (corpus := tmp_path / "large.txt").open("w") as file:
        file.writelines(
            f"{text.replace(chr(10), ' ')}\n" * (1 + (number % 1000 == 0)) for number, text in enumerate(documents)
        )
    assert corpus.stat().st_size > cap
    script = f"import resource; resource.setrlimit(resource.RLIMIT_DATA, ({cap}, {cap})); import reviewer.__main__"
    reviewer.scan(write_corpus(tmp_path / "small.jsonl", planted(9)), semantic="off")  # Compiling takes more.
    command = [sys.executable, "-c", script, "scan", corpus, "--semantic", "off", "-w", tmp_path / "review"]
    limits = {"REVIEWER_THREADS": "2", "OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}  # Stacks count as data.
    try:
        subprocess.run(command, check=True, env=os.environ | limits)
        assert len(reviewer.load(tmp_path / "review").removed()) == 40
    finally:
        shutil.rmtree(tmp_path)
