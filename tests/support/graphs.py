"""Corpora whose duplicate links are any graph that a test draws."""

import tempfile
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import networkx as nx
import numpy as np
import pyarrow as pa
from hypothesis import strategies as st

import reviewer
from reviewer.deciding.policy import KeepRule, Policy
from reviewer.results.decisions import Decisions, find_decisions
from reviewer.results.result import Result
from reviewer.scanning.pairs import Channel, Pairs, pair_keys
from reviewer.settings import ScanSettings
from reviewer.store.workspace import Workspace

SETTINGS = ScanSettings(semantic="off", passages=False)


class Drawn(NamedTuple):
    rows: list
    scores: dict
    """Jaccard for pairs of texts."""

    def graph(self, threshold=0.9):
        """Of ids. Exact copies are linked."""
        graph = nx.Graph()
        graph.add_nodes_from(row["id"] for row in self.rows)
        for a, b in combinations(self.rows, 2):
            score = 1 if a["text"] == b["text"] != "" else self.scores.get(frozenset((a["text"], b["text"])), 0)
            if score >= threshold:
                graph.add_edge(a["id"], b["id"], jaccard=score)
        return graph


@st.composite
def corpora(draw, copies=True):
    texts = [f"text{i}" + " more" * draw(st.integers(0, 3)) for i in range(draw(st.integers(2, 10)))]
    used = texts + draw(st.lists(st.sampled_from([*texts, ""]), max_size=5 * copies))
    rows = [
        {
            "id": f"d{i}",
            "text": text,
            "quality": draw(st.none() | st.integers(0, 3)),
            "source": draw(st.sampled_from(["web", "wiki", "books"])),
        }
        for i, text in enumerate(used)
    ]
    ends = st.sampled_from(list(map(frozenset, combinations(texts, 2))))
    scores = st.sampled_from([0.91, 0.93, 0.95, 0.97, 0.6, 0.2])
    return Drawn(rows, draw(st.dictionaries(ends, scores, min_size=len(texts) // 2, max_size=18)))


@st.composite
def keep_rules(draw, copies=1):
    by = draw(st.sampled_from(["longest", "shortest", "highest", "lowest", "priority"]))
    protects = draw(st.booleans())
    return KeepRule(
        by,
        {"highest": "quality", "lowest": "quality", "priority": "source"}.get(by),
        ("wiki", "books") * (by == "priority"),
        "source" if protects else None,
        ("books",) * protects,
        draw(st.integers(1, copies)),
        draw(st.sampled_from([None, "source"])),
    )


@contextmanager
def workspace():
    with tempfile.TemporaryDirectory() as folder:
        yield Workspace(folder)


def result_of(drawn, rule=None, place=None):
    """A real scan of the rows, with the drawn scores in place of its own."""
    scan = reviewer.scan(pa.Table.from_pylist(drawn.rows), text="text", id="id", settings=SETTINGS).scan
    number = dict(zip(scan.originals.to_pylist(), scan.text_of.tolist(), strict=True))
    a, b = np.array([sorted(map(number.get, ends)) for ends in drawn.scores], np.int32).reshape(-1, 2).T
    jaccard, blank = np.array(list(drawn.scores.values()), float), np.zeros(len(a), np.uint8)
    pairs = Pairs(a, b, jaccard, jaccard, jaccard * np.nan, blank, blank + np.uint8(Channel.minhash))
    scan = replace(scan, pairs=pairs.take(np.argsort(pair_keys(a, b))))
    return Result(
        place, scan, Policy(keep=rule or KeepRule()), find_decisions(scan, place.log) if place else Decisions()
    )


def receipts(result):
    """The kept id for each removed id."""
    ids = result.scan.ids.to_pylist()
    return {ids[row]: ids[kept] for row, kept in enumerate(result.receipts.kept_row.tolist()) if kept >= 0}


def key_of_pair(result, a, b):
    ids = result.scan.ids.to_pylist()
    return int(pair_keys(*result.scan.text_of[[[ids.index(a)], [ids.index(b)]]])[0])


def words(count, seed=0):
    """Different words without digits, which the guard would read as numbers."""
    letters = np.random.default_rng(seed).choice(list("bcdfghjklm"), (count, 9))
    return ["".join(word) for word in letters]


def chain(length=5, size=200, step=7):
    """Versions of one text: each duplicates its neighbours and no other. The first is the longest."""
    stream = words(size + length * step)
    texts = (" ".join(stream[i * step : i * step + size]) + "." * (length - i) for i in range(length))
    return [{"id": f"v{i}", "text": text, "source": "web", "year": 2020 + i} for i, text in enumerate(texts)]


def near_copies(count, size=120):
    """Pages that are all duplicates of each other, and differ in their last word."""
    page = " ".join(words(size, seed=1))
    return [
        {"id": f"p{i}", "text": f"{page} {own[: 6 + i % 4]}{own}", "quality": i * 37 % count, "crawl": "abc"[i % 3]}
        for i, own in enumerate(words(count, seed=2))
    ]
