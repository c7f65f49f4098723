"""Small corpora in which many pairs lie near a threshold, and their matches by brute force."""

from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
from hypothesis import strategies as st

import reviewer
from reviewer.results.result import Result
from reviewer.store.labels import label_entry
from support import oracles
from support.corpora import HAN, WORDS


def overlapping_texts(min_size=1):
    """Windows on two running texts, so that they overlap, nest, chain and repeat. Some are empty."""
    window = st.tuples(st.booleans(), st.integers(0, 30), st.integers(0, 24))

    def text(chinese, start, length):
        return "".join(HAN[start : start + length]) if chinese else " ".join(WORDS[start : start + length])

    return st.lists(window.map(lambda drawn: text(*drawn)), min_size=min_size, max_size=30)


def frame_scan(texts, workspace=None, **columns):
    """Ids are positions in `texts`, unless they are given."""
    frame = pd.DataFrame({"id": range(len(texts)), "text": pd.array(texts, "str")} | columns)
    return reviewer.scan(frame, text="text", id="id", semantic="off", workspace=workspace)


def label(result, labels):
    for a, b, value in labels:
        result.workspace.log.append(label_entry(a, b, value))
    return Result.of(result.workspace)


def match_graph(texts, jaccard=0.5, containment=0.9, labels=()):
    """An edge for each pair of rows that is duplicate or similar."""
    said, sets = {frozenset((a, b)): value for a, b, value in labels}, [oracles.shingles(text) for text in texts]
    graph = nx.empty_graph(len(texts))
    for i, j in combinations(np.flatnonzero([bool(text) for text in texts]).tolist(), 2):
        inside = len(sets[i] & sets[j]) / min(len(sets[i]), len(sets[j]))
        close = oracles.jaccard(sets[i], sets[j]) >= (jaccard or 2) or inside >= (containment or 2)
        if texts[i] == texts[j] or said.get(frozenset((texts[i], texts[j])), close) not in (False, "distinct"):
            graph.add_edge(i, j)
    return graph


def partition(numbers):
    return {frozenset(np.flatnonzero(numbers == number).tolist()) for number in set(numbers)}
