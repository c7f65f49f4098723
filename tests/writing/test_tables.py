import codecs
import csv
import json
import tempfile
import zipfile
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reviewer.errors import ReviewerError
from reviewer.reading.corpus import read_table
from reviewer.writing.tables import write_table

FORMATS = ["jsonl", "json", "csv", "tsv", "parquet", "xlsx"]
FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1"]
AWKWARD = [*FORMULAS, "'=1", "''-", "'tis", "007", "NA", "_x000D_", "<r>&</r>", "{=1}", "\0", "\ufeffa", " ", ""]
texts = st.text(st.sampled_from("'=-@ \t\r\n\",;\\中a") | st.characters(codec="utf-8"), max_size=6)


@pytest.mark.parametrize("format", FORMATS)
@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(texts, texts), max_size=8))
@example([(text, text) for text in AWKWARD])
def test_labels_round_trip(format, pairs):
    rows = [{"a": a, "b": b, "label": "similar"} for a, b in pairs]
    schema = pa.schema(dict.fromkeys(["a", "b", "label"], pa.string()))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"labels.{format}")
        write_table(pa.Table.from_pylist(rows, schema), path)
        assert read_table(path, required=schema.names).to_pylist() == rows


def test_no_csv_cell_starts_a_formula_and_excel_sees_utf8(tmp_path):
    write_table(pa.table({"=name": FORMULAS, "n": [-1] * len(FORMULAS)}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes().startswith(codecs.BOM_UTF8)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["'=name", "n"], *(["'" + text, "-1"] for text in FORMULAS)]


def test_a_sheet_has_no_formula_and_no_link(tmp_path):
    write_table(pa.table({"a": [*FORMULAS, "{=1}", "https://example.org"]}), tmp_path / "a.xlsx")
    sheet = zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml").decode()
    assert sheet.count('t="s"') == len(FORMULAS) + 3
    assert "<f" not in sheet
    assert "hyperlink" not in sheet


@pytest.mark.parametrize("cell", ["x" * 32_768, "🎉" * 16_384, ["x" * 20_000] * 2], ids=["text", "emoji", "list"])
def test_text_too_long_for_a_cell_is_refused_rather_than_cut(tmp_path, cell):
    with pytest.raises(ReviewerError, match=r"Row 3 .*32,767"):
        write_table(pa.table({"a": [None, cell]}), tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_the_longest_text_that_a_cell_holds_comes_back_whole(tmp_path):
    write_table(pa.table({"a": ["字" * 32_767]}), tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx")["a"].to_pylist() == ["字" * 32_767]


def test_too_many_rows_for_a_sheet_are_refused(tmp_path):
    with pytest.raises(ReviewerError, match="1,048,576"):
        write_table(pa.table({"a": pa.repeat(1, 1_048_576)}), tmp_path / "a.xlsx")


@pytest.mark.parametrize("format", FORMATS)
def test_nan_is_written_as_nothing(tmp_path, format):
    write_table(pa.table({"id": [1, 2], "cosine": [float("nan"), 0.5]}), tmp_path / f"a.{format}")
    assert read_table(tmp_path / f"a.{format}", required=["cosine"])["cosine"].to_pylist() == ["", "0.5"]


def test_json_keeps_types_over_many_rows(tmp_path):
    rows = [
        {"n": 2**62, "x": 1.0, "ok": True, "tags": ["a", None], "m": {"k": 1}, "none": None},
        {"n": None, "x": 1e-30, "ok": None, "tags": None, "m": None, "none": None},
    ]
    table = pa.Table.from_pylist(rows).drop_columns("m").take([0, 1] * 35_000)
    write_table(table, tmp_path / "a.json")
    write_table(pa.Table.from_pylist(rows), tmp_path / "a.jsonl")
    assert json.loads((tmp_path / "a.json").read_text()) == table.to_pylist()
    assert (tmp_path / "a.jsonl").read_text() == "".join(json.dumps(row) + "\n" for row in rows)


def test_earlier_output_is_replaced_only_on_request_and_an_input_never(tmp_path):
    path, link = tmp_path / "a.jsonl", tmp_path / "link.jsonl"
    write_table(pa.table({"n": [1]}), path)
    link.symlink_to(path)
    with pytest.raises(ReviewerError, match="--overwrite"):
        write_table(pa.table({"n": [2]}), path)
    with pytest.raises(ReviewerError, match="is an input"):
        write_table(pa.table({"n": [2]}), link, overwrite=True, inputs=[path])
    assert path.read_text() == '{"n": 1}\n'
    write_table(pa.table({"n": [2]}), path, overwrite=True)
    assert path.read_text() == '{"n": 2}\n'


def test_an_unknown_extension_lists_the_known_ones(tmp_path):
    with pytest.raises(ReviewerError, match=r"\.parquet"):
        write_table(pa.table({"n": [1]}), tmp_path / "a.doc")
