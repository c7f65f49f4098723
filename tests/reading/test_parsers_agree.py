"""Arrow's parsers are only a shortcut: they give what Python's give."""

import json

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from reviewer.reading.corpus import read_corpus
from reviewer.reading.options import ReadOptions

seeded = settings(derandomize=True, max_examples=100, deadline=None, suppress_health_check=list(HealthCheck))
leaves = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.sampled_from(["", "2024-01-02"])
values = st.recursive(
    leaves,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xy"), inner, max_size=2),
    max_leaves=6,
)


@seeded
@given(st.lists(values, min_size=1, max_size=3))
@example([[None, None]])
@example([None, [None, {"x": 1}]])
def test_json_lines(put, metas):
    lines = [json.dumps({"text": "a", "meta": meta}) + "\n" for meta in metas]
    by_arrow = read_corpus([put("a.jsonl", "".join(lines))])
    by_python = read_corpus([put("b.jsonl", " ".join(["", *lines]))])  # Indented lines take no shortcut.
    assert by_arrow.columns.to_pydict() == by_python.columns.to_pydict()


@seeded
@given(st.lists(st.sampled_from(['"', '""', ",", "a", " ", "\n", "\r\n", "\r", "\0", '"b"', "c,d\n"]), max_size=12))
def test_csv(put, pieces):
    def read(lead):
        path = put("a.csv", "text,note\n" + lead + "".join(pieces))
        corpus = read_corpus([path], ReadOptions(encoding="utf-8", skip_bad_rows=True))
        return corpus.texts.to_pylist(), corpus.columns.to_pydict(), corpus.skipped

    assert read("\n") == read(",\n")  # A row of empty cells takes no shortcut.
