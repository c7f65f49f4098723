import bz2
import dataclasses
import datetime
import gzip
import json
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import reviewer
from reviewer.errors import ReviewerError
from reviewer.reading.corpus import preview, read_corpus, read_table, stream_corpus
from reviewer.reading.html import strip_html
from reviewer.reading.options import ReadOptions, Source

TEXTS = [
    "今天天气很好",
    "مرحبا بالعالم",
    "नमस्ते दुनिया",
    "こんにちは世界",
    "안녕하세요",
    "สวัสดีครับ",
    "👩‍👩‍👧 🎉",
    '  if (a < b) { puts("x\\n"); }',
]
FORMATS = ["jsonl", "json", "csv", "tsv", "parquet", "arrow", "arrows", "xlsx", "txt"]


def save(path, texts):
    frame = pd.DataFrame({"text": pd.Series(texts, dtype="str")})
    table = pa.Table.from_pandas(frame)
    match path.suffix[1:]:
        case "jsonl" | "json":
            frame.to_json(path, orient="records", lines=path.suffix == ".jsonl")
        case "csv" | "tsv":
            frame.to_csv(path, index=False, sep="," if path.suffix == ".csv" else "\t")
        case "parquet":
            frame.to_parquet(path)
        case "arrow" | "arrows":
            with (pa.ipc.new_file if path.suffix == ".arrow" else pa.ipc.new_stream)(path, table.schema) as file:
                file.write(table)
        case "xlsx":
            frame.to_excel(path, index=False, engine="xlsxwriter")
        case "txt":
            path.write_bytes("".join(text + "\n" for text in texts).encode())
    return path


def texts(*inputs, **options):
    return read_corpus(inputs, ReadOptions(**options)).texts.to_pylist()


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("rows", [TEXTS, [], ["one"], ["same"] * 3], ids=["scripts", "none", "one", "copies"])
def test_every_format_gives_the_same_texts(tmp_path, format, rows):
    path = save(tmp_path / f"a.{format}", rows)
    corpus = read_corpus([path])
    assert corpus.texts.to_pylist() == rows
    assert corpus.texts.type == pa.large_string()
    assert len(corpus.ids) == len(corpus.columns) == corpus.sources[0].rows == len(rows)
    assert [text for batch in stream_corpus([path], batch_bytes=16) for text in batch.texts.to_pylist()] == rows
    assert len(preview([path], rows=2).rows) == min(len(rows), 2)


@pytest.mark.parametrize("format", ["jsonl", "json", "csv", "txt"])
def test_compressed_files_read_like_plain_ones(tmp_path, put, format):
    data = save(tmp_path / f"a.{format}", TEXTS).read_bytes()
    packed = {
        "gz": gzip.compress(data[:20]) + gzip.compress(data[20:]),
        "zst": pa.compress(data, "zstd", asbytes=True),
        "bz2": bz2.compress(data),
    }
    for suffix, content in packed.items():
        assert texts(put(f"a.{format}.{suffix}", content)) == TEXTS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"text": "a"}\n{"text": "b"}\n'),
        ("a.jsonl", '[{"text": "a"},\n{"text": "b"}]'),
        ("a.jsonl", '{\n "text": "a"\n}\n{\n "text": "b"\n}\n'),
        ("a.json", '{"version": 1, "tags": ["x"], "data": [{"text": "a"}, {"text": "b"}]}'),
        ("a.json", '["a", "b"]'),
        ("a.jsonl", '"a"\n"b"\n'),
    ],
)
def test_json_is_read_by_its_content(put, name, content):
    assert texts(put(name, content)) == ["a", "b"]


def test_json_by_columns_is_refused_with_the_way_out(put):
    with pytest.raises(ReviewerError, match="records"):
        texts(put("a.json", '{"id": {"0": 1, "1": 2}, "text": {"0": "a", "1": "b"}}'))


def test_a_folder_is_a_file_a_document(put, tmp_path):
    put("d/a.txt", "line one\nline two")
    put("d/sub/b.md", "# 标题和中文的正文内容", "gb18030")
    put("d/c.html", "<title>t</title><p>Hel<b>lo</b></p><script>x()</script>")
    put("d/logo.png", b"\x89PNG")
    put("d/.hidden.txt", "no")
    put("d/review/review.sqlite", b"")
    put("d/review/notes.txt", "no")
    (tmp_path / "d/sub/loop").symlink_to(tmp_path / "d")
    corpus = read_corpus([tmp_path / "d"])
    assert corpus.ids.to_pylist() == ["a.txt", "c.html", "sub/b.md"]
    assert corpus.texts.to_pylist() == ["line one\nline two", "Hello", "# 标题和中文的正文内容"]
    assert "logo.png" in corpus.notes[0]
    assert read_corpus([tmp_path / "d"], corpus.options).texts == corpus.texts


def test_a_folder_of_shards_leaves_its_readme_out(put, tmp_path):
    put("d/README.md", "About")
    put("d/part-0.jsonl", [{"text": "a"}])
    assert texts(tmp_path / "d") == ["a"]


def test_source_code_is_read_on_request(put, tmp_path):
    put("d/a.py", "x = 1\ny = 2\n")
    with pytest.raises(ReviewerError, match="--format document"):
        texts(tmp_path / "d")
    assert texts(tmp_path / "d", format="document") == ["x = 1\ny = 2\n"]


def test_globs_read_each_file_once_in_name_order(put, tmp_path):
    second, _ = put("b/x[1].jsonl", [{"text": "2"}]), put("a/x.jsonl", [{"text": "1"}])
    assert texts(f"{tmp_path}/**/*.jsonl", second) == ["1", "2"]


@pytest.mark.parametrize("text", [(), ("text", "content")])
def test_files_may_have_different_columns(put, text):
    first, second = put("a.jsonl", [{"text": "x", "n": 1}]), put("b.csv", "Content,n,file\nx,007,f\n")
    corpus = read_corpus([first, second], ReadOptions(text=text))
    assert corpus.texts.to_pylist() == ["x", "x"]
    assert corpus.columns.to_pydict() == {"n": ["1", "007"], "file": [None, "f"], "file_2": ["a.jsonl", "b.csv"]}


def test_sources_and_options_survive_json(put):
    corpus = read_corpus([put("a.csv", "ID;Body\n1;x\n")])
    assert (corpus.options.id, corpus.options.text, corpus.options.delimiter) == ("ID", ("Body",), ";")
    for kind, value in ((Source, corpus.sources[0]), (ReadOptions, corpus.options)):
        assert kind(**json.loads(json.dumps(dataclasses.asdict(value)))) == value


def test_a_sheet_is_found_behind_a_cover_and_below_a_title(tmp_path):
    day = datetime.date(2024, 1, 2)
    data = [["Export"], [], ["ID", "Text", "day"], ["007", 42, day], [], [8, "NA"]]
    path = workbook(tmp_path / "a.xlsx", Cover=[["About"], ["words"]], Data=data)
    corpus = read_corpus([path])
    assert (corpus.ids.to_pylist(), corpus.texts.to_pylist()) == (["007", "8"], ["42", "NA"])
    assert corpus.columns["day"].to_pylist() == ["2024-01-02", None]
    assert "'Cover'" in corpus.notes[0]
    assert texts(path, sheet="cover") == ["words"]
    with pytest.raises(ReviewerError, match=r"--sheet.*'Data'"):
        texts(path, sheet="Other")


def test_a_merged_cell_is_in_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for cells, value in {"A1:A2": "id", "B1:C1": "Pair", "B3:B4": "Why?", "B5:B7": "How?", "E3:E4": ""}.items():
            sheet.merge_range(cells, value)
        sheet.write("B2", "question")
        sheet.write_column("A3", [1, 2, 3, 4])
        sheet.write_column("C2", ["answer", "Because.", "Ask us.", "Thus.", "Ask us."])
    assert texts(tmp_path / "a.xlsx") == ["Why?\n¶\nBecause.", "Why?\n¶\nAsk us.", "How?\n¶\nThus.", "How?\n¶\nAsk us."]


def test_columns_that_pandas_numbered_are_a_header(tmp_path):
    rows = ["The first row of text.", "The second row of text."]
    pd.Series(rows).to_csv(tmp_path / "a.csv")
    pd.DataFrame(enumerate(rows)).to_csv(tmp_path / "b.csv", index=False)
    assert texts(tmp_path / "a.csv", tmp_path / "b.csv") == rows * 2


def test_categories_as_polars_writes_them_are_text(tmp_path):
    table = pa.table({"text": pa.DictionaryArray.from_arrays([0, 0], pa.array(["a"], "string_view"))})
    with pa.ipc.new_file(tmp_path / "a.arrow", table.schema) as file:
        file.write(table)
    assert texts(tmp_path / "a.arrow") == ["a", "a"]


def test_a_saved_dataset_is_read_without_its_cache(put, tmp_path):
    put("d/dataset_info.json", "{}")
    for name in ("data-00000-of-00001", "cache-5f1e"):
        save(tmp_path / f"d/{name}.arrow", ["a"])
    assert texts(tmp_path / "d") == ["a"]


def test_typed_columns_of_any_string_kind_are_text(tmp_path):
    for column in (
        pa.array(["a", None]).dictionary_encode(),
        pa.array([b"a", None]),
        pa.array(["a", None], "string_view"),
    ):
        pq.write_table(pa.table({"text": column}), tmp_path / "a.parquet")
        assert texts(tmp_path / "a.parquet") == ["a", ""]


def test_a_frame_reads_like_a_file():
    frame = pd.DataFrame({"text": ["a", None, 3], "meta": [1, "x", None]}, pd.Index([7, 8, 9], name="id"))
    scan = reviewer.scan(frame, semantic="off").scan
    assert (scan.ids.to_pylist(), scan.originals.to_pylist()) == ([7, 8, 9], ["a", "", "3"])
    assert scan.columns.to_pydict() == {"meta": ["1", "x", None]}


def test_a_table_has_its_required_columns_as_text_and_keeps_lists(put):
    path = put("a.jsonl", [{" A ": 1, "B": None, "choices": ["x", "y"]}])
    assert read_table(path, required=["a", "b", "choices"]).to_pylist() == [{"a": "1", "b": "", "choices": ["x", "y"]}]
    with pytest.raises(ReviewerError, match="no column 'label'"):
        read_table(path, required=["a", "label"])


def test_a_table_may_be_excels_unicode_text(put):
    path = put("a.txt", "a\tb\r\n你好\t您好\r\n", "utf-16")
    assert read_table(path, required=["a", "b"]).to_pylist() == [{"a": "你好", "b": "您好"}]


def test_a_preview_reads_only_the_start(put):
    path = put("a.jsonl", '{"uid": 1, "body": "some words"}\n' * 50_000 + "broken\n")
    shown = preview([path], rows=3)
    assert (len(shown.rows), shown.columns, shown.text, shown.id) == (3, ["uid", "body"], ("body",), "uid")


def test_reading_leaves_pandas_unimported(tmp_path, put):
    turns = [{"role": "user", "content": "hi"}]
    paths = [save(tmp_path / f"a.{format}", TEXTS) for format in ("jsonl", "csv", "parquet")]
    paths.append(put("b.jsonl", [{"id": 1, "messages": turns, "m": 1}, {"id": 1, "messages": None, "m": "x"}]))
    code = (
        "import sys; from reviewer.reading.corpus import *; read_corpus(sys.argv[1:]);"
        "list(stream_corpus(sys.argv[1:]));"
        "print([name for name in ('pandas', 'pyarrow.dataset', 'pyarrow.acero') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code, *paths], text=True).strip() == "[]"


@pytest.mark.parametrize(
    ("html", "visible"),
    [
        ("<p>数<b>据</b></p><p>a &amp;\n b</p>", "数据\na & b"),
        ("<style>p{}</style><!-- c -->a<br>b<script>'<p>'</script>", "a\nb"),
        ("<table><tr><td>1</td><td>2</td><tr><td>3</table>", "1 2\n3"),
        ("<pre>if x:\n    y</pre>z", "if x:\n    y\nz"),
        ('<a title="a > b">link', "link"),
        ("1 < 2\n\n  and 3 > 2", "1 < 2\n\n  and 3 > 2"),
    ],
)
def test_html_becomes_its_visible_text(html, visible):
    assert strip_html(html) == visible


def test_floats_read_as_people_wrote_them(tmp_path):
    columns = {"id": [12345678901234.0, 7.0, None], "text": pa.array([0.1, float("nan"), -3.0], "float32")}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    corpus = read_corpus([tmp_path / "a.parquet"])
    assert corpus.ids.to_pylist() == ["12345678901234", "7", "row-3"]
    assert corpus.texts.to_pylist() == ["0.1", "", "-3"]
