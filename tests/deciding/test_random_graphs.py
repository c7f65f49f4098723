"""Groups, receipts and decisions on random graphs, against networkx and plain Python."""

from itertools import combinations

import networkx as nx
from hypothesis import given, settings
from hypothesis import strategies as st
from support.graphs import corpora, keep_rules, key_of_pair, receipts, result_of, workspace

from reviewer.deciding.policy import KeepRule
from reviewer.grouping import actions
from reviewer.grouping.group import Group
from reviewer.grouping.ranking import ranking
from reviewer.store.labels import label_entry

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)


def partition(result):
    found = {}
    for name, group in zip(result.scan.ids.to_pylist(), result.groups.tolist(), strict=True):
        found.setdefault(group, set()).add(name)
    return {frozenset(members) for group, members in found.items() if group >= 0}


def connected(graph):
    return {frozenset(members) for members in nx.connected_components(graph) if len(members) > 1}


def preference(row, rule):
    """Lower is kept first."""
    quality = row["quality"]
    first = {
        "highest": 9 if quality is None else -quality,
        "lowest": 9 if quality is None else quality,
        "priority": ["wiki", "books", "web"].index(row["source"]),
    }.get(rule.by, 0)
    return not protected(row, rule), first, len(row["text"]) * (1 if rule.by == "shortest" else -1)


def protected(row, rule):
    return row["source"] in rule.protect_values


def in_scope(drawn, rule):
    graph, source = drawn.graph(), {row["id"]: row["source"] for row in drawn.rows}
    graph.remove_edges_from([(a, b) for a, b in graph.edges if rule.within and source[a] != source[b]])
    return graph


def two_texts(data, drawn):
    different = [(a, b) for a, b in combinations(drawn.rows, 2) if "" != a["text"] != b["text"] != ""]
    linked = [(a, b) for a, b in different if drawn.graph().has_edge(a["id"], b["id"])]
    return data.draw(st.sampled_from(linked * 5 + different))


@seeded
@given(corpora())
def test_groups_are_the_connected_components(drawn):
    assert partition(result_of(drawn)) == connected(drawn.graph())


@settings(seeded, max_examples=100)
@given(corpora(), keep_rules())
def test_a_row_goes_if_and_only_if_it_directly_duplicates_a_kept_row_that_the_rule_prefers(drawn, rule):
    graph, gone = in_scope(drawn, rule), receipts(result_of(drawn, rule))
    rows = {row["id"]: row for row in drawn.rows}
    for name, kept in gone.items():
        assert graph.has_edge(name, kept) and kept not in gone
        assert preference(rows[kept], rule) <= preference(rows[name], rule)
        assert not protected(rows[name], rule)
    for a, b in graph.subgraph(set(rows) - set(gone)).edges:
        assert protected(rows[a], rule) and protected(rows[b], rule)


@seeded
@given(corpora(), st.integers(2, 3))
def test_a_group_of_mutual_duplicates_keeps_as_many_copies_as_asked(drawn, copies):
    graph, gone = drawn.graph(), receipts(result_of(drawn, KeepRule(copies=copies)))
    assert all(graph.has_edge(name, kept) and kept not in gone for name, kept in gone.items())
    for members in connected(graph):
        left, wanted = len(members - set(gone)), min(copies, len(members))
        assert left == wanted if nx.density(graph.subgraph(members)) == 1 else left >= 2


@seeded
@given(corpora(), keep_rules(copies=3), st.randoms())
def test_row_order_changes_no_receipt(drawn, rule, random):
    shuffled = drawn._replace(rows=random.sample(drawn.rows, len(drawn.rows)))
    assert receipts(result_of(shuffled, rule)) == receipts(result_of(drawn, rule))


@seeded
@given(corpora(), keep_rules(copies=2), st.data())
def test_neither_of_a_distinct_pair_goes_in_favour_of_the_other(drawn, rule, data):
    a, b = two_texts(data, drawn)
    with workspace() as place:
        place.log.append(label_entry(a["text"], b["text"], "distinct"))
        result = result_of(drawn, rule, place)
    text = {row["id"]: row["text"] for row in drawn.rows}
    assert all({text[name], text[kept]} != {a["text"], b["text"]} for name, kept in receipts(result).items())
    apart = drawn._replace(scores=drawn.scores | {frozenset((a["text"], b["text"])): 0})
    assert partition(result) == connected(apart.graph())


@seeded
@given(corpora(), keep_rules(), st.data())
def test_a_pinned_row_stays_in_any_row_order_and_its_duplicates_go(drawn, rule, data):
    row = two_texts(data, drawn)[1]
    with workspace() as place:
        actions.pin(result_of(drawn, rule, place), drawn.rows.index(row))
        gone = receipts(result_of(drawn._replace(rows=drawn.rows[::-1]), rule, place))
    safe = {each["id"] for each in drawn.rows if protected(each, rule)}
    assert row["id"] not in gone
    assert set(in_scope(drawn, rule)[row["id"]]) - safe <= set(gone)


@seeded
@given(corpora(), st.booleans(), st.data())
def test_cutting_or_taking_out_drops_those_links_until_it_is_undone(drawn, cuts, data):
    a, b = two_texts(data, drawn)
    dropped = {a["text"], b["text"]} if cuts else {a["text"]}
    expected = drawn._replace(scores={ends: score for ends, score in drawn.scores.items() if not dropped <= ends})
    with workspace() as place:
        before = result_of(drawn, place=place)
        if cuts:
            actions.cut(before, key_of_pair(before, a["id"], b["id"]))
        else:
            actions.take_out(before, drawn.rows.index(a))
        after = result_of(drawn, place=place)
        assert partition(after) == connected(expected.graph())
        assert receipts(after) == receipts(result_of(expected))
        place.log.undo(place.log.latest("group").op)
        assert receipts(result_of(drawn, place=place)) == receipts(before)


@seeded
@given(corpora(), st.booleans())
def test_keep_all_and_confirm_reach_their_own_group_and_no_other(drawn, confirms):
    with workspace() as place:
        before = result_of(drawn, place=place)
        if not len(ranking(before).roots):
            return
        group = Group(ranking(before), int(ranking(before).ranked()[0]))
        (actions.confirm if confirms else actions.keep_all)(group)
        after = result_of(drawn, place=place)
    members = frozenset(drawn.rows[row]["id"] for row in group.rows)
    outside = {name: kept for name, kept in receipts(before).items() if name not in members}
    if not confirms:
        assert receipts(after) == outside
        return
    strict = after.with_policy(jaccard=None)
    assert members in partition(strict)
    assert members & set(receipts(strict)) == members & set(receipts(before))
    assert ranking(after).confirmed.sum() == 1
