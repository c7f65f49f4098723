import csv
import datetime
import decimal
import gzip
import io
import json
import tempfile
from itertools import compress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from reviewer.errors import ReviewerError
from reviewer.reading.corpus import read_corpus, stream_corpus
from reviewer.reading.options import ReadOptions
from reviewer.writing.rows import write_rows

seeded = settings(derandomize=True, max_examples=60, deadline=None)
texts = st.text(st.sampled_from("ab 中😀\"',;\t\r\n\\=¶\u2028\ufeff") | st.characters(codec="utf-8"), max_size=8)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xyz"), inner, max_size=2),
    max_leaves=5,
)


def export(folder, files, mask, options=None, **changes):
    """Writes the files, reads them as a corpus, and gives what is written for the mask."""
    for name, content in files.items():
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "in" / name).write_bytes(content.encode() if isinstance(content, str) else content)
    corpus = read_corpus([folder / "in" / name for name in files], options or ReadOptions())
    return write_rows(corpus.sources, corpus.options, {"kept": np.array(mask, bool)}, folder / "out", **changes)[0]


def assert_reads_as(path, expected, batch_bytes):
    whole, batches = read_corpus([path]), list(stream_corpus([path], batch_bytes=batch_bytes))
    assert whole.texts.to_pylist() == expected
    assert [text for batch in batches for text in batch.texts.to_pylist()] == expected
    assert [id for batch in batches for id in batch.ids.to_pylist()] == whole.ids.to_pylist()
    assert tuple(source for batch in batches for source in batch.sources) == whole.sources


def parquet(table, **options):
    file = io.BytesIO()
    pq.write_table(table, file, **options)
    return file.getvalue()


@seeded
@given(
    st.lists(st.tuples(texts, values, st.booleans())),
    st.booleans(),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(4, 200),
)
def test_json_lines_come_back_byte_for_byte(rows, escaped, newline, batch_bytes):
    lines = [json.dumps({"text": text, "meta": meta}, ensure_ascii=escaped) + newline for text, meta, _ in rows]
    mask = [keep for *_, keep in rows]
    with tempfile.TemporaryDirectory() as folder:
        kept = export(Path(folder), {"a.jsonl": "".join(lines)}, mask)
        assert kept.read_bytes() == "".join(compress(lines, mask)).encode()
        assert_reads_as(Path(folder, "in/a.jsonl"), [row[0] for row in rows], batch_bytes)


@seeded
@given(
    st.lists(st.tuples(texts, values, st.booleans())), st.sampled_from([None, 2]), st.booleans(), st.integers(4, 200)
)
def test_a_json_array_keeps_its_rows_and_its_wrapper(rows, indent, wrapped, batch_bytes):
    def dumped(items):
        return json.dumps({"data": items, "v": 1} if wrapped else items, indent=indent)

    items, mask = [{"text": text, "meta": meta} for text, meta, _ in rows], [keep for *_, keep in rows]
    with tempfile.TemporaryDirectory() as folder:
        kept = export(Path(folder), {"a.json": dumped(items)}, mask)
        assert json.dumps(json.loads(kept.read_text()), indent=indent) == dumped(list(compress(items, mask)))
        assert_reads_as(Path(folder, "in/a.json"), [row[0] for row in rows], batch_bytes)


@seeded
@given(
    st.lists(st.tuples(texts, texts, st.booleans())),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8-sig", "utf-16"]),
    st.integers(4, 200),
)
def test_csv_comes_back_byte_for_byte(rows, delimiter, quoting, encoding, batch_bytes):
    def dumped(rows):
        file = io.StringIO()
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([("id", "text", "note"), *rows])
        return file.getvalue().encode(encoding)

    cells, mask = [(f"{n % 3:03}", *row[:2]) for n, row in enumerate(rows)], [keep for *_, keep in rows]
    with tempfile.TemporaryDirectory() as folder:
        assert export(Path(folder), {"a.csv": dumped(cells)}, mask).read_bytes() == dumped(compress(cells, mask))
        assert_reads_as(Path(folder, "in/a.csv"), [row[0] for row in rows], batch_bytes)


@settings(seeded, max_examples=25)
@given(
    st.lists(st.tuples(texts, st.booleans())),
    st.sampled_from(["string", "large_string", "string_view"]),
    st.integers(4, 200),
)
def test_parquet_keeps_its_schema_and_compression(rows, kind, batch_bytes):
    count, mask = len(rows), [keep for _, keep in rows]
    columns = {
        "text": pa.array([text for text, _ in rows], kind),
        "when": pa.array(range(count), pa.timestamp("ms", "Asia/Shanghai")),
        "price": pa.array([decimal.Decimal("1.10")] * count, pa.decimal128(5, 2)),
        "meta": pa.array([{"tags": [n]} for n in range(count)], pa.struct({"tags": pa.list_(pa.int8())})),
        "kind": pa.array(["k"] * count, pa.string()).dictionary_encode(),
    }
    content = parquet(pa.table(columns, metadata={"origin": "test"}), compression="zstd", row_group_size=3)
    original = pq.ParquetFile(io.BytesIO(content)).read()
    with tempfile.TemporaryDirectory() as folder:
        kept = pq.ParquetFile(export(Path(folder), {"a.parquet": content}, mask))
        assert kept.schema_arrow.equals(original.schema, check_metadata=True)
        assert kept.read().to_pylist() == list(compress(original.to_pylist(), mask))
        assert not any(mask) or kept.metadata.row_group(0).column(0).compression == "ZSTD"
        assert_reads_as(Path(folder, "in/a.parquet"), [text for text, _ in rows], batch_bytes)


@pytest.mark.parametrize(
    ("new", "reopen"), [(pa.ipc.new_file, pa.ipc.open_file), (pa.ipc.new_stream, pa.ipc.open_stream)]
)
def test_arrow_keeps_its_kind(tmp_path, new, reopen):
    table, file = pa.table({"text": ["a", "b"], "n": pa.array(["x", "y"]).dictionary_encode()}), io.BytesIO()
    with new(file, table.schema) as writer:
        writer.write_table(table, max_chunksize=1)
    assert reopen(export(tmp_path, {"a.arrow": file.getvalue()}, [0, 1])).read_all() == table[1:]


def test_cells_keep_their_types_and_text_is_no_formula(tmp_path):
    rows = [
        ["Title", "", "", "", ""],
        ["id", "text", "n", "day", "ok"],
        ["007", "=1+1", 1.5, datetime.date(2024, 1, 2), True],
        ["008", "dropped", 2, "", False],
    ]
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"strings_to_formulas": False, "default_date_format": "d/m/yy"}) as book:
        sheet = book.add_worksheet("数据")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    kept = export(tmp_path, {"a.xlsx": file.getvalue()}, [1, 0])
    assert CalamineWorkbook.from_path(kept).get_sheet_by_name("数据", load_merged_cells=False).to_python() == rows[:3]


def test_a_title_the_encoding_and_the_compression_stay(tmp_path):
    content = "导出的数据\r\n编号;文本\r\n1;今天天气很好\r\n2;我们去公园散步\r\n"
    kept = export(tmp_path, {"a.csv.gz": gzip.compress(content.encode("gb18030"))}, [1, 0])
    assert kept.name == "kept.csv.gz"
    assert gzip.decompress(kept.read_bytes()).decode("gb18030") == content[: content.index("2;")]


@pytest.mark.parametrize(
    ("suffix", "first", "second", "expected"),
    [
        ("jsonl", '{"text":"a"}', '{"content":"b"}\n', '{"text":"a"}\n{"content":"b"}\n'),
        ("csv", "text\na", "text\nb\n", "text\na\nb\n"),
        ("json", '[{"text":"a"}]', '[{"text":"b"}]', '[{"text":"a"},{"text":"b"}]'),
        ("txt", "a", "b", "a\nb\n"),
    ],
)
def test_files_of_one_layout_share_one_output(tmp_path, suffix, first, second, expected):
    kept = export(tmp_path, {f"a.{suffix}": first, f"b.{suffix}": second}, [1, 1])
    assert (kept.name, kept.read_text()) == (f"kept.{suffix}", expected)


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": "text\na\n", "x/a.csv": "id,text\n1,b\n"},
        {"a.jsonl": '{"text":"a"}\n', "b.csv": "text\nb\n"},
        {"a.md": "one\r\ntwo", "x/b.html": "<p>b</p>"},
    ],
)
def test_mixed_inputs_and_documents_give_a_folder(tmp_path, files):
    kept = export(tmp_path, files, [1, 1])
    assert {name: (kept / name).read_bytes().decode() for name in files} == files


def test_a_removed_document_is_not_copied(tmp_path):
    assert [path.name for path in export(tmp_path, {"a.md": "a", "b.md": "a"}, [0, 1]).iterdir()] == ["b.md"]


def test_several_outputs_stay_aligned_past_a_skipped_row(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text":"a"}\nbad\n{"text":"b"}\n')
    corpus = read_corpus([tmp_path / "a.jsonl"], ReadOptions(skip_bad_rows=True))
    masks = {"train": np.array([False, True]), "test": np.array([True, False]), "validation": np.zeros(2, bool)}
    paths = write_rows(corpus.sources, corpus.options, masks, tmp_path / "out")
    assert [path.read_text() for path in paths] == ['{"text":"b"}\n', '{"text":"a"}\n', ""]


@pytest.mark.parametrize(
    ("change", "message"), [(lambda path: path.write_text("b\na\n"), "changed"), (Path.unlink, "gone")]
)
def test_a_changed_input_is_refused(tmp_path, change, message):
    (tmp_path / "a.txt").write_text("a\nb\n")
    corpus = read_corpus([tmp_path / "a.txt"])
    change(tmp_path / "a.txt")
    with pytest.raises(ReviewerError, match=message):
        write_rows(corpus.sources, corpus.options, {"kept": np.ones(2, bool)}, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def sheet(rows):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        page = book.add_worksheet()
        for number, row in enumerate(rows):
            page.write_row(number, 0, row)
    return file.getvalue()


ROWS = [{"text": "a", "group": "x"}, {"text": "b", "group": "y"}]
TABLES = {
    "a.jsonl": "".join(json.dumps(row) + "\r\n" for row in ROWS),
    "a.json": json.dumps(ROWS, indent=1),
    "a.csv": "text;group\na;x\nb;y;;",
    "a.parquet": parquet(pa.Table.from_pylist(ROWS)),
    "a.xlsx": sheet([["text", "group"], ["a", "x"], ["b", "y"]]),
}


@pytest.mark.parametrize("name", TABLES)
def test_extra_columns_never_replace_an_input_column(tmp_path, name):
    kept = export(tmp_path, {name: TABLES[name]}, [0, 1], extra=pa.table({"group": ["p", 'q;"']}))
    assert read_corpus([kept]).columns.to_pylist() == [{"group": "y", "group_2": 'q;"'}]


def test_extra_columns_of_plain_text_go_beside_it(tmp_path):
    kept = export(tmp_path, {"a.txt": "a\nb\n"}, [0, 1], extra=pa.table({"group": [5, 6]}))
    assert json.loads(kept.with_name("kept-annotations.jsonl").read_text()) == {"file": "a.txt", "row": 2, "group": 6}


@pytest.mark.parametrize(("name", "content"), [*TABLES.items(), ("a.txt", "a\nb\n")], ids=[*TABLES, "a.txt"])
def test_a_text_can_be_replaced(tmp_path, name, content):
    kept = read_corpus([export(tmp_path, {name: content}, [1, 1], texts={1: '="新;'})])
    assert kept.texts.to_pylist() == ["a", '="新;']
    assert kept.columns == read_corpus([tmp_path / "in" / name]).columns


def test_replacing_a_json_text_respells_nothing_else(tmp_path):
    line = '{"n":1.10, "m": {"body" : "%s"},"e":"\\u00e9"}\n'
    kept = export(tmp_path, {"a.jsonl": line % "old"}, [1], ReadOptions(text=("m.body",)), texts={0: "new"})
    assert kept.read_text() == line % "new"


@pytest.mark.parametrize(
    "files",
    [{"a.csv": "prompt,response\na,b\n"}, {"a.html": "<p>a"}, {"a.jsonl": '{"messages": [{"content": "a"}]}'}],
)
def test_a_text_that_is_not_one_stored_string_cannot_be_replaced(tmp_path, files):
    with pytest.raises(ReviewerError, match="whole rows"):
        export(tmp_path, files, [1], texts={0: "x"})


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(("turn", "said"), [("Hi", "Hi"), ({"role": "user", "content": "Hi"}, "user: Hi")])
def test_a_bare_list_of_turns_is_a_chat_that_can_be_annotated_but_not_cut(tmp_path, name, turn, said):
    chats = [[turn], [turn, turn]]
    files = {name: json.dumps(chats) if name == "a.json" else "\n".join(map(json.dumps, chats))}
    written = read_corpus([export(tmp_path, files, [1, 1], extra=pa.table({"group": [7, 8]}))])
    assert written.texts.to_pylist() == [said, f"{said}\n¶\n{said}"]
    assert written.columns.to_pydict() == {"group": [7, 8]}
    with pytest.raises(ReviewerError, match="not a string"):
        export(tmp_path, files, [1, 1], texts={0: "cut"})
