"""A file as people have it gives what a clean one gives."""

import json

import pyarrow as pa
import pytest

from reviewer.errors import ReviewerError
from reviewer.reading.corpus import read_corpus, stream_corpus
from reviewer.reading.options import ReadOptions

CLEAN = 'id,text\n007,今天天气很好\n8,NA\n9,null\n10,"a, ""b""; c"\n'
EXPECTED = (["007", "8", "9", "10"], ["今天天气很好", "NA", "null", 'a, "b"; c'])


def read(path, **options):
    corpus = read_corpus([path], ReadOptions(**options))
    return corpus.ids.to_pylist(), corpus.texts.to_pylist()


def texts(path, **options):
    return read(path, **options)[1]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "gb18030"])
def test_encodings_and_line_ends(put, encoding, newline):
    lines = "".join(json.dumps({"id": i, "text": t}, ensure_ascii=False) + "\n" for i, t in zip(*EXPECTED, strict=True))
    assert read(put("a.csv", CLEAN.replace("\n", newline), encoding)) == EXPECTED
    assert read(put("a.jsonl", lines.replace("\n", newline), encoding)) == EXPECTED
    assert texts(put("a.txt", newline.join(EXPECTED[1]), encoding)) == EXPECTED[1]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("你好", "gbk"), ("联通", "gbk"), ("The reply was in English apart from 欢迎入住", "gbk")],
)
def test_a_short_file_in_a_legacy_encoding_is_read_with_a_note(put, text, encoding):
    corpus = read_corpus([put("a.csv", f"text\n{text}\n", encoding)])
    assert corpus.texts.to_pylist() == [text]
    assert "--encoding" in corpus.notes[0]


LEGACY = {
    "cp950": ["今天天氣很好～我們去公園散步吧", "請問這裏的信用卡要怎麼申請？"],
    "gb18030": ["今天天气很好，我们去公园散步吧", "請問這裏的信用卡要怎麼申請？"],
}


@pytest.mark.parametrize("encoding", LEGACY)
@pytest.mark.parametrize("english", [0, 2000])
def test_a_csv_from_excel_is_read_in_its_code_page_with_a_note(put, encoding, english):
    rows = ["I am still waiting on my card"] * english + LEGACY[encoding]
    corpus = read_corpus([put("a.csv", "\r\n".join(["text", *rows]), encoding)])
    assert corpus.texts.to_pylist() == rows
    assert f"read as {encoding}" in corpus.notes[0]


@pytest.mark.parametrize("encoding", ["cp950", "gb18030"])
def test_a_few_chinese_words_in_long_english_lines_are_not_western(put, encoding):
    english = "The guest wrote a long letter about the hotel and its breakfast. " * 10
    rows = [f"{english}{words} {english}" for words in ("我們去公園", "信用卡申請", "今天天氣很好")]
    assert texts(put("a.jsonl", [{"text": row} for row in rows], encoding)) == rows
    assert texts(put("a.txt", "\n".join(rows), encoding)) == rows


def test_a_western_code_page_is_refused_until_it_is_given(put):
    path = put("a.csv", "text\nIt’s a café\n", "cp1252")
    with pytest.raises(ReviewerError, match=r"line 2.*--encoding.*cp1252"):
        read(path)
    assert texts(path, encoding="cp1252") == ["It’s a café"]


def test_an_encoding_that_shows_late_is_refused_until_it_is_given(put):
    path = put("a.txt", "plain words\n" * 20_000 + "你好世界\n", "gb18030")
    with pytest.raises(ReviewerError, match=r"line 20001.*--encoding"):
        read(path)
    assert texts(path, encoding="gb18030")[-1] == "你好世界"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";").replace("a;", "a,"),
        CLEAN.replace(",", "\t").replace("a\t", "a,"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("a;", "a,"),
        "Export, January\n\n" + CLEAN,
        "Export,\n,\n" + CLEAN,
        "\n" + CLEAN.replace("\n8", "\n\n,\n  \n8") + "\n\n",
        CLEAN.replace("id,text", " ID , Text "),
        CLEAN.replace(",", ", ").replace("a,  ", "a, "),
        CLEAN.replace("NA", "NA,,"),
        CLEAN.rstrip(),
    ],
)
def test_dialects_titles_and_blank_rows(put, content):
    assert read(put("a.csv", content)) == EXPECTED
    assert read(put("a.csv", content), text=("text",), id="id") == EXPECTED


@pytest.mark.parametrize("header", ["text", "utterance", "Export\ntext"])
def test_one_column_is_never_split(put, header):
    rows = ["a b; c", "d e; f", "g h; i, j", "k l; m"]
    assert texts(put("a.csv", "\n".join([header, *rows]))) == rows


def test_a_value_that_is_a_known_name_is_not_the_header(put):
    assert texts(put("a.csv", "utterance,kind\nhow are you,question\nI am fine,answer\n")) == [
        "how are you",
        "I am fine",
    ]


def test_a_file_without_a_header_is_refused_until_that_is_said(put):
    path = put("a.csv", "1,first text\n2,second text\n")
    with pytest.raises(ReviewerError, match="--header-row 0"):
        read(path)
    assert texts(path, header_row=0) == ["first text", "second text"]


def test_the_header_row_and_delimiter_can_be_given(put):
    assert texts(put("a.csv", "id:text\nk:v\n1:a b\n"), delimiter=":", header_row=2, text=("v",)) == ["a b"]


def test_quotes_in_a_file_without_quoting_stay(put):
    assert texts(put("a.tsv", 'id\ttext\n1\t"Hi" she said\n2\ta 5" disk\n3\t"open\n')) == [
        '"Hi" she said',
        'a 5" disk',
        '"open',
    ]


def test_corpus_text_keeps_a_leading_apostrophe(put):
    assert texts(put("a.csv", "text\n'=1\n")) == ["'=1"]


def test_quoted_line_breaks_and_a_huge_cell(put):
    book = "一行 line\r\n" * 1_500_000  # 20 MB
    assert texts(put("a.csv", f'id,text\n1,"a\nb"\n2,"{book}"\n3,c\n')) == ["a\nb", book, "c"]
    assert texts(put("a.jsonl", [{"text": "a"}, {"text": book}])) == ["a", book]


@pytest.mark.parametrize("name", ["a.jsonl", "a.txt", "a.csv"])
def test_only_line_feeds_end_a_line(put, name):
    text = "a\u2028b\u2029c\x85d"
    content = {"a.jsonl": [{"text": text}], "a.txt": text, "a.csv": f"text\n{text}\n"}[name]
    assert texts(put(name, content)) == [text]


def test_numbers_and_nulls_in_the_text_column(put):
    values = ["a", 12, 1.5, None, True, float("nan"), 10**30]
    assert texts(put("a.jsonl", [{"text": value} for value in values])) == [
        "a",
        "12",
        "1.5",
        "",
        "true",
        "",
        str(10**30),
    ]


def test_json_values_are_not_reinterpreted(put):
    rows = [{"id": 2**64 + n, "text": "2024-01-02", "day": "2024-01-02T03:04:05Z", "n": 0.5} for n in range(40)]
    rows[21]["n"] = 2**53 + 1
    corpus = read_corpus([put("a.jsonl", rows)])
    assert corpus.ids.to_pylist() == [str(row["id"]) for row in rows]
    assert corpus.texts[0].as_py() == "2024-01-02"
    assert corpus.columns.to_pylist()[21] == {"day": "2024-01-02T03:04:05Z", "n": str(2**53 + 1)}


def test_a_long_integer_among_floats_is_not_rounded(put):
    rows = [{"text": "a", "n": 2**53 + 1 if row == 21 else 0.5} for row in range(40)]
    assert read_corpus([put("a.jsonl", rows)]).columns["n"][21].as_py() == str(2**53 + 1)


def test_a_field_of_varying_type_becomes_text_and_a_rare_one_is_kept(put):
    rows = [{"text": "a", "meta": value} for value in (1, "x", [1], None, {"k": 2})]
    assert read_corpus([put("a.jsonl", rows)]).columns.to_pydict() == {
        "meta": ["1", "x", "[1]", None, None],
        "meta.k": [None, None, None, None, 2],
    }
    rows = [{"text": "a"}] * 21 + [{"text": "b", "rare": 1}]
    assert read_corpus([put("a.jsonl", rows)]).columns["rare"].to_pylist() == [None] * 21 + [1]


def test_nested_fields_are_dotted(put):
    path = put("a.jsonl", [{"meta": {"key": 5, "body": "some words"}}, {"meta": "none"}])
    assert read(path, text=("meta.body",), id="meta.key") == (["5", "row-2"], ["some words", ""])


def test_integer_ids_stay_integers_and_absent_ones_count_from_one(put):
    given = read_corpus([put("a.jsonl", [{"id": 7, "text": "a"}])])
    made = read_corpus([put("b.jsonl", [{"text": "a"}, {"text": "b"}])])
    assert (given.ids.type, given.ids_given) == (pa.int64(), True)
    assert (made.ids.to_pylist(), made.ids_given) == (["1", "2"], False)


def test_missing_and_repeated_ids_become_unique_and_are_counted(put):
    path = put("a.jsonl", [{"id": id, "text": "t"} for id in ["a", "a#3", "a", None, "", "b", "b"]])
    corpus = read_corpus([path])
    assert corpus.ids.to_pylist() == ["a", "a#3", "a#3#3", "row-4", "row-5", "b", "b#7"]
    assert not corpus.ids_given
    assert [note[-2:] for note in corpus.notes] == ["2.", "2."]
    assert [
        id for batch in stream_corpus([path], batch_bytes=8) for id in batch.ids.to_pylist()
    ] == corpus.ids.to_pylist()


@pytest.mark.parametrize(
    "names",
    [("instruction", "output"), ("Prompt", "Response"), ("问题", "回答"), ("prompt", "model_reply")],
)
def test_one_prompt_with_two_answers_is_two_texts(put, names):
    answers = ["The capital of France is Paris.", "The capital of France is Lyon."]
    found = texts(put("a.jsonl", [dict(zip(names, ("Capital?", answer), strict=True)) for answer in answers]))
    assert found == [f"Capital?\n¶\n{answer}" for answer in answers]


def test_joined_columns_are_unambiguous(put):
    pairs = [("ab", "c"), ("a", "bc"), ("a", ""), ("", "a"), ("a\n¶\nb", "c"), ("a", "b\n¶\nc"), ("", None)]
    found = texts(put("a.jsonl", [{"prompt": a, "response": b} for a, b in pairs]))
    assert len(set(found)) == len(pairs)
    assert found[-1] == ""


def test_an_input_field_that_turns_up_late_is_part_of_the_text(put):
    rows = [{"instruction": "i", "output": "o"}] * 300 + [{"instruction": "i", "input": "x", "output": "o"}]
    found = texts(put("a.jsonl", rows))
    assert found[0] == "i\n¶\no"
    assert "x" in found[-1]


def test_one_stem_with_other_choices_is_another_text(put):
    found = texts(put("a.csv", ",Question,A,B,Answer\n0,Which?,w,x,A\n1,Which?,y,z,A\n"))
    assert found == ["Which?\n¶\nw\n¶\nx\n¶\nA", "Which?\n¶\ny\n¶\nz\n¶\nA"]


@pytest.mark.parametrize("lead", [1, 300])
def test_a_row_of_another_layout_is_not_empty(put, lead):
    rows = [{"text": "t"}] * lead + [{"content": "c"}, {"text": None, "code": "E404"}, {"text": "", "content": "c"}]
    path = put("a.jsonl", rows + [{"text": "t"}] * 200 + [{"answer": "a", "question": "q"}])
    assert texts(path)[lead : lead + 3] == ["c", "", ""]
    assert texts(path)[-1] == "q\n¶\na"
    assert [text for batch in stream_corpus([path], batch_bytes=512) for text in batch.texts.to_pylist()] == texts(path)
    assert texts(path, text="text")[-1] == ""


def test_chats_read_as_turns(put):
    rows = [
        {"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "你好"}]},
        {"messages": [{"from": "human", "value": "Hi"}]},
        {"messages": [{"role": "assistant", "content": None, "tool_calls": [{"id": "c1", "name": "f"}]}]},
        {"messages": []},
        {"messages": None},
    ]
    assert texts(put("a.jsonl", rows)) == ["user: Hi\n¶\nassistant: 你好", "human: Hi", "assistant: f", "", ""]


@pytest.mark.parametrize("lead", [0, 150_000, 199_990, 199_998, 300_000])
def test_utf8_after_a_long_ascii_start_is_utf8(put, lead):
    lines = ["A title in plain ASCII.", "a" * (lead + 1), "你好世界" * 10]
    assert texts(put("a.txt", "\n".join(lines))) == lines


def test_known_words_in_a_value_do_not_choose_the_delimiter(put):
    assert texts(put("a.csv", "key,text\n1,id;code;label;title\n")) == ["id;code;label;title"]
