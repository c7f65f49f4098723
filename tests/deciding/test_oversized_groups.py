"""Members of an oversized bucket meet only its pivots, yet any rule must leave one of them."""

import pyarrow as pa
import pytest
from support.graphs import near_copies, receipts

import reviewer
from reviewer.deciding.policy import KeepRule
from reviewer.grouping import actions
from reviewer.grouping.group import MOST_DRAWN, Group
from reviewer.grouping.ranking import ranking
from reviewer.results.result import Result

ROWS = near_copies(3000)


def scanned(rows=ROWS):
    result = reviewer.scan(pa.Table.from_pylist(rows), semantic="off")
    assert result.scan.texts.pivot.any() and result.scan.pairs.size < 20 * len(rows)
    return result


@pytest.fixture(scope="module")
def result():
    return scanned()


def kept(result):
    return result.kept().to_dict("records")


@pytest.mark.parametrize(
    ("rule", "column", "values"),
    [
        (KeepRule("highest", "quality"), "quality", [len(ROWS) - 1]),
        (KeepRule("lowest", "quality"), "quality", [0]),
        (KeepRule("priority", "crawl", ("b",)), "crawl", ["b"]),
        (KeepRule(within="crawl"), "crawl", ["a", "b", "c"]),
        (KeepRule("lowest", "quality", copies=3), "quality", [0, 1, 2]),
        (KeepRule(protect_column="id", protect_values=("p4", "p8")), "id", ["p4", "p8"]),
    ],
)
def test_each_rule_leaves_only_the_rows_that_it_prefers(result, rule, column, values):
    assert sorted(row[column] for row in kept(result.with_policy(keep=rule))) == values


@pytest.mark.parametrize(("by", "pick"), [("longest", max), ("shortest", min)])
def test_the_longest_or_the_shortest_is_left(result, by, pick):
    (row,) = kept(result.with_policy(keep=KeepRule(by)))
    assert len(row["text"]) == pick(len(each["text"]) for each in ROWS)


def test_a_pinned_member_is_the_one_left():
    result = scanned()
    actions.pin(result, 8)
    assert set(receipts(Result.of(result.workspace)).values()) == {"p8"}
    assert Result.of(result.workspace).keep.sum() == 1


def test_taking_out_every_pivot_still_leaves_one_of_the_rest():
    result = scanned()
    pivots = result.scan.texts.representative[result.scan.texts.pivot].tolist()
    for row in pivots:
        actions.take_out(result, row)
    assert Result.of(result.workspace).keep.sum() == len(pivots) + 1


def test_a_preferred_page_that_the_guard_tells_apart_does_not_save_the_others():
    page = ROWS[0]["text"]
    odd = ROWS[0] | {"id": "odd", "text": page[:200] + " not " + page[200:], "quality": -1}
    result = scanned([*ROWS, odd]).with_policy(keep=KeepRule("lowest", "quality"))
    assert sorted(row["quality"] for row in kept(result)) == [-1, 0]


def test_only_a_part_of_a_huge_group_is_drawn(result):
    group = Group(ranking(result), 0)
    assert len(group.rows) == len(ROWS) and ranking(result).pivoted[0]
    assert group.places.shape == (MOST_DRAWN, 2) and group.similarities.min() > 0.9
    assert group.links.keys[group.weakest] in result.candidates.keys[group.drawn_pairs]
