import random
from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import oracles
from support.corpora import edited, planted, scan, words
from support.matching import frame_scan, label, match_graph, overlapping_texts, partition

import reviewer
from reviewer import ReviewerError
from reviewer.scanning.pairs import Channel, pair_keys

THRESHOLDS = st.sampled_from([None, 0.1, 1 / 3, 0.5, 0.6, 0.9, 1])


@settings(max_examples=60)
@given(overlapping_texts(), st.data(), THRESHOLDS, THRESHOLDS)
def test_families_are_the_components_of_matches_labels_and_parents(texts, data, jaccard, containment):
    rows = st.integers(0, len(texts) - 1)
    parents = data.draw(st.lists(st.none() | st.integers(0, 2 * len(texts)), min_size=len(texts), max_size=len(texts)))
    labels = data.draw(
        st.lists(st.tuples(rows, rows, st.sampled_from(["duplicate", "similar", "distinct"])), max_size=4)
    )
    result = label(frame_scan(texts, parent=parents), [(texts[a], texts[b], value) for a, b, value in labels])
    result = result.with_policy(jaccard=None, similar_jaccard=jaccard, similar_containment=containment)

    graph = match_graph(texts, jaccard, containment, [(texts[a], texts[b], value) for a, b, value in labels])
    assert partition(result.families()) == set(map(frozenset, nx.connected_components(graph)))
    graph.add_edges_from((row, parent) for row, parent in enumerate(parents) if parent is not None)
    expected = {frozenset(row for row in each if row < len(texts)) for each in nx.connected_components(graph)}
    assert partition(result.families("parent")) == expected


@settings(max_examples=20)
@given(overlapping_texts(), st.randoms(use_true_random=False))
def test_families_have_the_same_numbers_in_any_row_order(texts, chance):
    order = chance.sample(range(len(texts)), len(texts))
    shuffled = frame_scan([texts[row] for row in order], id=order)
    assert shuffled.families().tolist() == frame_scan(texts).families()[order].tolist()


def test_pairs_that_minhash_missed_are_in_one_family():
    texts = planted(150)
    result = scan(texts, bands=1, rows=16, passages=False)
    close = oracles.pairs_above(texts, 0.5)
    assert result.candidates.size < len(close) / 2
    family = result.families()
    assert all(family[a] == family[b] for a, b in close)
    assert len(set(family)) == len(texts) - len(close)


def test_a_dense_cluster_that_the_scan_missed_becomes_one_family_and_a_template_does_not():
    chance = random.Random(0)
    page, template = words(chance, 60), words(chance, 30)
    texts = [" ".join(edited(chance, page, 3)) for _ in range(400)]
    texts += [" ".join(template + words(chance, 30)) for _ in range(400)]
    sizes = np.bincount(scan(texts, bands=1, rows=128, passages=False).families())
    assert sorted(sizes) == [1] * 400 + [400]


@pytest.mark.parametrize("length", [5, 30])
def test_a_short_text_is_in_the_family_of_each_long_one_that_holds_it(length):
    chance = random.Random(1)
    short = words(chance, length)
    holders = [" ".join(words(chance, 200) + short + words(chance, 100)) for _ in range(2)]
    family = scan([" ".join(short), *holders, " ".join(words(chance, 300))]).families()
    assert partition(family) == {frozenset({0, 1, 2}), frozenset({3})}


def test_a_distinct_label_parts_a_pair_unless_a_chain_joins_it():
    base = words(random.Random(2), 40)
    a, b, c = (" ".join(base[start : start + 34]) for start in (0, 3, 6))
    assert len(set(label(scan([a, c]), [(a, c, "distinct")]).families())) == 2
    assert len(set(label(scan([a, b, c]), [(a, c, "distinct")]).families())) == 1


@pytest.mark.parametrize(
    ("ids", "parents", "joined"),
    [
        (["a", "b", "c", "d"], ["", " ", None, None], []),
        (["a", "b", "c", "d"], [None, "a", "b", None], [0, 1, 2]),
        (["a", "b", "c", "d"], ["gone", "gone", None, None], [0, 1]),
        (["a", "a", "c", "d"], [None, None, "a", None], [0, 1, 2]),
        (["a", "b", "c", "d"], [[], None, ["a", "b"], [""]], [0, 1, 2]),
        ([10**12, 2, 3, 4], [np.nan, 1e12, np.nan, np.nan], [0, 1]),
        ([1, 2, 3, 4], ["", "1.0", "", ""], [0, 1]),
    ],
)
def test_a_parent_joins_its_row_and_its_other_children_and_blanks_join_nothing(ids, parents, joined):
    family = frame_scan(["north", "east", "south", "west"], id=ids, parent=parents).families("parent")
    assert {pair for pair in combinations(range(4), 2) if family[pair[0]] == family[pair[1]]} == set(
        combinations(joined, 2)
    )


def test_a_parent_is_not_taken_for_a_position():
    result = reviewer.scan(pd.DataFrame({"text": ["north", "east"], "parent": [None, 1]}), text="text", semantic="off")
    assert len(set(result.families("parent"))) == 2


def test_a_paraphrase_that_the_semantic_stage_found_is_in_one_family():
    result = scan(["Where is my card?", "我的卡在哪里？", "How do I close the account?"])
    a, b, c = result.scan.text_of[:, None]
    keys = np.sort(np.concatenate([pair_keys(a, b), pair_keys(a, c)]))
    pairs = result.scan.score(keys, Channel.semantic)._replace(cosine=np.where(keys == pair_keys(a, b), 0.95, 0.75))
    seen = replace(result, scan=replace(result.scan, pairs=pairs, record=replace(result.scan.record, semantic="full")))
    assert partition(seen.families()) == {frozenset({0, 1}), frozenset({2})}
    assert "only as far as the semantic stage saw" in seen.split(ratios=(1, 1)).summary()["guarantee"]


def test_an_unfinished_scan_is_refused():
    result = scan(planted(5))
    with result.workspace.scanning.run(), pytest.raises(ReviewerError, match="still running"):
        result.split()
    pending = replace(result.scan, record=replace(result.scan.record, semantic="pending"))
    with pytest.raises(ReviewerError, match="did not finish"):
        replace(result, scan=pending).split()
