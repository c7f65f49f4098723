"""What is said of a group, against networkx."""

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.graphs import chain, corpora, near_copies, receipts, result_of, words

import reviewer
from reviewer.grouping import graphs
from reviewer.grouping.group import MOST_DRAWN, Group, group_with
from reviewer.grouping.ranking import SHAPES, ranking
from reviewer.grouping.shared_text import shared_text
from reviewer.store.log import text_key


def scanned(rows):
    return reviewer.scan(pa.Table.from_pylist(rows), semantic="off")


def jaccard(a, b):
    sets = [set(zip(each, each[1:], each[2:], strict=False)) for each in (a.strip(".").split(), b.strip(".").split())]
    return len(sets[0] & sets[1]) / len(sets[0] | sets[1])


@settings(derandomize=True, deadline=None, max_examples=80, database=None)
@given(corpora(copies=False), st.booleans())
def test_measures_agree_with_networkx(drawn, follows_similar):
    result, whole = result_of(drawn), drawn.graph(0.5 if follows_similar else 0.9)
    found = ranking(result, follows_similar)
    assert len(found.roots) == sum(len(members) > 1 for members in nx.connected_components(whole))
    for entry, row in enumerate(found.table(np.arange(len(found.roots))).to_pylist()):
        group, graph = Group(found, entry), whole.subgraph(nx.node_connected_component(whole, row["kept_id"]))
        assert (row["size"], row["hops"]) == (len(graph), nx.diameter(graph))
        assert row["density"] == pytest.approx(nx.density(graph))
        assert row["removed"] == len(set(graph) & set(receipts(result))) and row["kept_id"] not in receipts(result)
        assert nx.shortest_path_length(graph, row["end_a"], row["end_b"]) == row["hops"]
        walk = [group.name(text) for text in group.texts[group.walk]]
        assert nx.is_path(graph, walk) and (walk[0], walk[-1], len(walk) - 1) == (
            row["end_a"],
            row["end_b"],
            row["hops"],
        )
        bridges = group.links.take(group.bridges)
        named = {frozenset(map(group.name, ends)) for ends in zip(bridges.a, bridges.b, strict=True)}
        assert named == set(map(frozenset, nx.bridges(graph)))
        needed = nx.maximum_spanning_tree(graph, "jaccard").edges(data="jaccard")
        assert group.links.jaccard[group.weakest] == min(score for *_, score in needed)
        assert np.isfinite(group.places).all() and len(np.unique(group.places, axis=0)) == len(graph)


def test_a_large_tree_gets_its_exact_length():
    tree = nx.random_labeled_tree(2000, seed=1)
    a, b = np.array(tree.edges).T
    assert graphs.farthest(len(tree), a, b, np.zeros(len(a)), np.array([0]))[2] == nx.diameter(tree, usebounds=True)


def test_a_chain_is_walked_in_order_and_its_ends_are_scored_directly():
    rows = chain(60)
    found = ranking(scanned(rows))
    group = group_with(found, text_key(rows[7]["text"]))
    walk = [group.name(text) for text in group.texts[group.walk]]
    assert [row["id"] for row in rows] in (walk, walk[::-1]) and SHAPES[found.shape[0]] == "chain"
    assert found.end_jaccard[0] == jaccard(rows[0]["text"], rows[-1]["text"])
    texts = [found.result.scan.original(text) for text in group.texts[group.drawn]]
    assert len(texts) == MOST_DRAWN
    assert group.similarities[0].tolist() == pytest.approx([jaccard(texts[0], text) for text in texts])


def test_a_template_is_flagged_and_only_what_was_filled_in_is_its_members_own():
    form = words(60)
    rows = [{"text": " ".join([*form[:30], *words(3, seed), *form[30:], "页脚。"])} for seed in range(1, 9)]
    result = scanned(rows)
    assert result.keep.all() and not len(ranking(result).roots)
    found = ranking(result, follows_similar=True)
    assert [SHAPES[code] for code in found.shape] == ["template"]
    segments, text = shared_text(Group(found, 0)).segments, rows[found.first_rows[0]]["text"]
    assert "".join(part for part, _ in segments) == text
    assert [part for part, shared in segments if not shared] == [" ".join(text.split()[30:33])]


def test_groups_are_filtered_by_any_members_value_id_or_text():
    rows = [*chain(3), *(row | {"source": "wiki" if row["id"] == "p1" else "books"} for row in near_copies(2))]
    found = ranking(scanned(rows))

    def sizes(among):
        return found.size[found.ranked("size", among)].tolist()

    assert sizes(None) == [3, 2] and found.size_counts() == {"2": (1, 2), "3–4": (1, 3)}
    assert sizes(found.with_value("source", ["wiki"])) == [2]
    assert sizes(found.with_words("V2")) == sizes(found.with_words(rows[2]["text"][-30:].upper())) == [3]
    assert sizes(found.with_words(".*")) == []


@pytest.mark.parametrize("key", ["", "nonsense", "abcd", "0" * 16, "0" * 32, text_key("alone"), text_key("")])
def test_a_link_to_no_group_opens_none(key):
    assert group_with(ranking(scanned([{"text": text} for text in ("alone", "", "twice", "twice")])), key) is None


def test_a_corpus_without_duplicates_has_an_empty_table():
    found = ranking(scanned([{"text": "one"}, {"text": "another"}]))
    assert len(found.table(found.ranked())) == 0 and found.size_counts() == {}
