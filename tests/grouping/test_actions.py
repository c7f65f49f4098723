import pyarrow as pa
import pytest
from support.graphs import chain, key_of_pair, receipts

import reviewer
from reviewer.deciding.policy import KeepRule
from reviewer.grouping import actions
from reviewer.results.result import Result
from reviewer.store.labels import label_entry

ROWS = chain(3)


@pytest.fixture
def scan(tmp_path):
    return lambda rows=ROWS: reviewer.scan(pa.Table.from_pylist(rows), semantic="off", workspace=tmp_path)


def now(result):
    return receipts(Result.of(result.workspace))


@pytest.mark.parametrize("action", ["cut", "take_out"])
def test_the_later_of_a_label_and_an_action_holds(scan, action):
    result, texts = scan(), (ROWS[0]["text"], ROWS[1]["text"])
    result.workspace.log.append(label_entry(*texts, "duplicate"))
    getattr(actions, action)(result, key_of_pair(result, "v0", "v1") if action == "cut" else 0)
    assert now(result) == {"v2": "v1"}
    result.workspace.log.append(label_entry(*texts, "duplicate"))
    assert now(result) == {"v1": "v0"}


def test_actions_follow_their_texts_through_new_ids_and_exact_copies(scan):
    result = scan()
    actions.pin(result, 1)
    actions.cut(result, key_of_pair(result, "v1", "v2"))
    renamed = [{"id": f"new-{row['id']}", "text": row["text"] + "  "} for row in reversed(ROWS)]
    assert receipts(scan(renamed)) == {"new-v0": "new-v1"}


def test_a_pin_chooses_among_exact_copies(scan):
    result = scan([{"id": name, "text": "the same"} for name in "abc"])
    actions.pin(result, 2)
    assert now(result) == {"a": "c", "b": "c"}


def test_protected_rows_count_among_the_copies_kept(scan):
    page = ROWS[0]["text"]
    result = scan([{"id": name, "text": f"{page} {name * 3}"} for name in "bcdfg"])
    rule = KeepRule(protect_column="id", protect_values=("f", "g"), copies=2)
    assert result.with_policy(keep=rule).kept()["id"].tolist() == ["f", "g"]
