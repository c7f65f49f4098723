"""Bad rows, damaged files, wrong options and limits."""

import gzip
import os
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reviewer.errors import ReviewerError
from reviewer.reading.corpus import read_corpus, read_table, stream_corpus
from reviewer.reading.limits import MAX_COLUMNS, MAX_DOCUMENT_MB, MAX_NESTING, MB
from reviewer.reading.options import ReadOptions

SKIP = ReadOptions(skip_bad_rows=True, encoding="utf-8")


def jsonl(line):
    return b'{"text": "a"}\n\n' + line + b'\n{"text": "b"}\n'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", jsonl(b'{"text": "cut'), "invalid JSON"),
        ("a.jsonl", jsonl(b'{"text": "x"} {"text": "y"}'), "invalid JSON"),
        ("a.jsonl", jsonl(b"null"), "not a JSON object"),
        ("a.jsonl", jsonl(rb'{"text": "\ud83d"}'), r"lone surrogate \(\\ud83d\)"),
        ("a.jsonl", jsonl(rb'{"text": "x", "m": ["\udc00"]}'), "lone surrogate"),
        ("a.jsonl", jsonl(b'{"text": "\xff"}'), "not valid utf-8"),
        ("a.jsonl", jsonl(b'{"n": ' + b"1" * 5000 + b"}"), "too many digits"),
        ("a.jsonl", jsonl(b'{"m": ' + b"[" * MAX_NESTING + b"]" * MAX_NESTING + b"}"), "nested"),
        ("a.jsonl", jsonl(b'{"m":' * 100_000), "nested"),
        ("a.json", b'[{"text": "a"},\n\n{"text": "\\ud800"},\n{"text": "b"}]', "lone surrogate"),
        ("a.csv", b"id,text\n1,a\n2,x,y\n3,b\n", "2 fields and this row 3"),
        ("a.csv", b"id,text\n1,a\n2\n3,b\n", "2 fields and this row 1"),
        ("a.csv", b'id,text\n1,a\n2,"open\n3,b\n', "never closed"),
        ("a.csv", b'id,text\n1,a\n2,"open\n3,"b"\n', "quote"),
        ("a.csv", b"id,text\n1,a\n2,\xff\n3,b\n", "not valid utf-8"),
        ("a.txt", b"a\n\n\xed\xa0\x80\nb\n", "not valid utf-8"),
    ],
    ids=range(16),
)
def test_a_bad_row_stops_the_reading_or_is_listed(put, name, content, cause):
    path = put(name, content)
    with pytest.raises(ReviewerError, match=f"{name}, line 3: .*{cause}.*--skip-bad-rows"):
        read_corpus([path], ReadOptions(encoding="utf-8"))
    corpus = read_corpus([path], SKIP)
    assert corpus.texts.to_pylist() == ["a", "b"]
    assert [(row.file, row.line) for row in corpus.skipped] == [(name, 3)]
    batches = stream_corpus([path], SKIP, batch_bytes=max(7, len(content) // 50))
    assert [row for batch in batches for row in batch.skipped] == corpus.skipped


def test_a_lone_surrogate_in_utf16_names_its_line(put):
    with pytest.raises(ReviewerError, match="line 2"):
        read_corpus([put("a.txt", "a\nb\ud800c\n".encode("utf-16", "surrogatepass"))], ReadOptions(encoding="utf-16"))


def test_a_damaged_byte_does_not_change_the_encoding_of_json(put):
    with pytest.raises(ReviewerError, match="line 2"):
        read_corpus([put("a.jsonl", '{"text": "café"}\n'.encode() + b'{"text": "\xff"}\n')])


def test_invalid_text_in_parquet_names_its_row(tmp_path):
    pq.write_table(pa.table({"text": pa.array([b"a", b"\xff", b"b"]).view(pa.string())}), tmp_path / "a.parquet")
    with pytest.raises(ReviewerError, match="row 2"):
        read_corpus([tmp_path / "a.parquet"])
    assert read_corpus([tmp_path / "a.parquet"], SKIP).texts.to_pylist() == ["a", "b"]


def test_a_table_skips_rows_only_for_a_caller_that_lists_them(put):
    path, skipped = put("a.jsonl", jsonl(b"broken")), []
    with pytest.raises(ReviewerError, match="line 3"):
        read_table(path, SKIP)
    assert len(read_table(path, SKIP, skipped=skipped)) == 2
    assert [row.line for row in skipped] == [3]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl.gz", gzip.compress(b'{"text": "a"}\n' * 1000)[:-12]),
        ("a.jsonl.zst", b"plain"),
        ("a.parquet", b"PAR1 cut"),
        ("a.arrow", b"ARROW1"),
        ("a.xlsx", b"text\na\n"),
        ("a.json", b'[{"text": "a"}, {"te'),
        ("a.pdf", b"%PDF"),
    ],
    ids=range(7),
)
def test_a_damaged_file_is_named_in_one_line(put, name, content):
    with pytest.raises(ReviewerError, match=f"^{name}[^\n]*$"):
        read_corpus([put(name, content)], SKIP)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": ("body",)}, "'body'.*--text.*'text'"),
        ({"text": ("text", "body")}, "'body'.*--text"),
        ({"id": "key"}, "'key'.*--id.*'id'"),
        ({"format": "pdf"}, "--format"),
        ({"encoding": "base64"}, "--encoding"),
        ({"delimiter": "ab"}, "--delimiter"),
        ({"header_row": 9}, "--header-row"),
        ({"header_row": -1}, "--header-row"),
    ],
)
def test_a_wrong_option_is_named(put, options, message):
    with pytest.raises(ReviewerError, match=message):
        read_corpus([put("a.csv", "id,text\n1,a\n")], ReadOptions(**options))


def test_missing_files_and_pipes_are_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe.jsonl")
    for name, message in (("none*.jsonl", "No file matches"), ("pipe.jsonl", "not a regular file")):
        with pytest.raises(ReviewerError, match=message):
            read_corpus([tmp_path / name])


def test_too_many_columns_or_cells_are_refused(put, tmp_path):
    with pytest.raises(ReviewerError, match="columns"):
        read_corpus([put("a.jsonl", [{f"k{n}": 1 for n in range(MAX_COLUMNS + 1)}])])
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD100000", "far")
    with pytest.raises(ReviewerError, match="cells"):
        read_corpus([tmp_path / "a.xlsx"])


def run_measured(code, *paths):
    """What a fresh process prints, and its peak memory in MB."""
    peak = "print(next(line.split()[1] for line in open('/proc/self/status') if 'VmHWM' in line))"
    script = f"import sys\nfrom reviewer.reading.corpus import *\n{code}\n{peak}"
    *lines, kilobytes = subprocess.check_output([sys.executable, "-c", script, *paths], text=True).splitlines()
    return lines, int(kilobytes) // 1024


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")


@on_linux
def test_an_endless_row_is_refused_in_bounded_memory(put):
    bomb = pa.compress(b"a" * 16 * MB, "zstd", asbytes=True) * 256  # 4 GB unpacked
    paths = [
        put(f"a.{suffix}.zst", b"".join([pa.compress(b"text\n", "zstd"), bomb])) for suffix in ("txt", "csv", "md")
    ]
    code = "for path in sys.argv[1:]:\n try: read_corpus([path])\n except ReviewerError as error: print(error)"
    messages, peak = run_measured(code, *paths)
    assert [f"{MAX_DOCUMENT_MB} MB" in message for message in messages] == [True] * 3
    assert peak < 4 * MAX_DOCUMENT_MB


@on_linux
def test_a_stream_holds_far_less_than_its_file(put):
    rows = pa.compress((b'{"text": "' + b"word " * 800 + b'"}\n') * 1000, "zstd", asbytes=True)
    path = put("a.jsonl.zst", rows * 150)  # 600 MB unpacked
    lines, peak = run_measured("print(sum(map(len, stream_corpus(sys.argv[1:], batch_bytes=1 << 20))))", path)
    assert lines == ["150000"]
    assert peak < 300


PIECES = [
    *b'{ } [ ] " , : ; \\ 1 a \xff \x00 null "text": text {"text":"a"} \xef\xbb\xbf'.split(),
    b"\n",
    b"\r",
    b"\t",
    b" ",
]


@settings(derandomize=True, max_examples=300, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["jsonl", "json", "csv", "tsv", "txt"]))
def test_any_bytes_give_aligned_rows_or_a_message(put, pieces, format):
    try:
        corpus = read_corpus([put(f"a.{format}", b"".join(pieces))], ReadOptions(skip_bad_rows=True))
    except ReviewerError as error:
        assert "\n" not in str(error)
    else:
        assert len(corpus.ids) == len(corpus.texts) == len(corpus.columns)
