import random

import pytest
from support.corpora import scan, words, write_corpus
from support.matching import frame_scan, label

from reviewer import KeepRule

BASE = words(random.Random(0), 240)
CHAIN = [" ".join(BASE[start:stop]) for start, stop in ((0, 210), (10, 214), (20, 220))]
"""Each duplicates the next, and the two ends are only similar."""


def test_each_row_of_a_chain_has_its_own_reason():
    first, middle, last = map(scan(CHAIN).explain, range(3))
    assert (first.removed, middle.removed, last.removed) == (False, True, False)
    assert "kept copy for 1 removed row." in first.reason
    assert middle.kept_id == middle.closest[0]["id"] == 0
    assert "Jaccard 0.934 reaches the duplicate threshold of 0.9" in middle.reason
    assert "Its duplicates were removed" in last.reason
    assert first.group == last.group is not None


@pytest.mark.parametrize(
    ("texts", "rule", "reason"),
    [
        (["other", ""], {}, "It is empty"),
        (["other", "alone"], {}, "no channel paired it"),
        (["same", "same"], {}, "is an exact copy of 0"),
        (["same", "same"], {"copies": 2}, "keeps several copies"),
        (["same", "same"], {"within": "crawl"}, "another crawl"),
        (["same", "same"], {"protect_column": "crawl", "protect_values": ["b"]}, "never removed"),
        ([f"{CHAIN[0]} 10", f"{CHAIN[0]} 20"], {}, "guard stops it (a number is replaced)"),
        ([CHAIN[0], " ".join(BASE[50:70])], {}, "containment 1.000 reaches the similar threshold"),
    ],
)
def test_the_reason_names_what_decided(texts, rule, reason):
    assert reason in frame_scan(texts, crawl=["a", "b"]).with_policy(keep=KeepRule(**rule)).explain(1).reason


@pytest.mark.parametrize(("other", "value", "removed"), [(1, "distinct", False), (2, "duplicate", True)])
def test_a_label_is_named_as_the_reason(other, value, removed):
    found = label(scan([CHAIN[0], CHAIN[other]]), [(CHAIN[0], CHAIN[other], value)]).explain(1)
    assert found.removed == removed
    assert f"a person labelled the pair {value}" in found.reason


def test_the_command_explains_a_row_and_refuses_an_unknown_id(run, tmp_path):
    run("scan", write_corpus(tmp_path / "in.jsonl", CHAIN), "--semantic", "off")
    assert run("explain", "d1", "--json")["kept_id"] == "d0"
    assert run("explain", "d2").stdout.startswith("d2 is kept.")
    assert "No row has the id '7'. Ids look like 'd0'." in run("explain", 7, exit_code=2).output
