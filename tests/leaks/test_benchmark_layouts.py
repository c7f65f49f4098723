import pytest
from support.corpora import write_jsonl

from reviewer import ItemColumns, ReviewerError
from reviewer.leaks.benchmark import read_benchmarks


def read(*paths, **columns):
    return read_benchmarks(paths, ItemColumns(**columns)).items


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"question": "Q?", "answer": "2 + 2 = 4\n#### 4"}, (1, "Q?", [], "4", "2 + 2 = 4")),
        ({"question": "Q?", "subject": "s", "choices": ["x", "y"], "answer": 1}, (1, "Q?", ["x", "y"], "y", "")),
        ({"question": "Q?", "choices": ["1", "0"], "answer": 0}, (1, "Q?", ["1", "0"], "1", "")),
        ({"task_id": "H/0", "prompt": "def f():", "canonical_solution": "pass"}, ("H/0", "def f():", [], "", "pass")),
        (
            {"id": "a", "question": "Q?", "choices": {"text": ["x", "y"], "label": ["A", "B"]}, "answerKey": "B"},
            ("a", "Q?", ["x", "y"], "y", ""),
        ),
        (
            {"题目": "问？", "选项": ["A. 甲", "B. 乙"], "答案": "A", "解析": "因"},
            (1, "问？", ["甲", "乙"], "甲", "因"),
        ),
    ],
    ids=["gsm8k", "mmlu", "numbers as choices", "humaneval", "arc", "lettered"],
)
def test_the_usual_layouts_need_no_setting(tmp_path, row, expected):
    write_jsonl(tmp_path / "b.jsonl", [row])
    (item,) = read(tmp_path / "b.jsonl")
    assert (item.id, *item[2:]) == expected


@pytest.mark.parametrize(
    "content", [",Question,A,B,C,D,Answer\n0,Which?,w,x,y,z,C\n", "Which?,w,x,y,z,C\n"], ids=["cmmlu", "mmlu"]
)
def test_csv_files_are_read_with_or_without_their_header(tmp_path, content):
    (tmp_path / "b.csv").write_text(content)
    assert [item[2:5] for item in read(tmp_path / "b.csv")] == [("Which?", list("wxyz"), "y")]


def test_an_instruction_is_read_with_its_input(tmp_path):
    write_jsonl(tmp_path / "b.jsonl", [{"instruction": "Solve it.", "input": "Q?", "output": "4"}])
    assert read(tmp_path / "b.jsonl")[0].question == "Solve it.\nQ?"


def test_punctuation_in_the_first_question_of_mmlu_is_no_delimiter_and_a_bad_row_is_refused(tmp_path):
    rows = 'Pick one; "a"; it,w,x,y,z,C\n"Which, if any?",w,x,y,z,A\n'
    (path := tmp_path / "b.csv").write_text(rows)
    assert [item.question for item in read(path)] == ['Pick one; "a"; it', "Which, if any?"]
    path.write_text(rows + "Which?,w,x\n")
    with pytest.raises(ReviewerError, match="line 3"):
        read(path)


def test_a_file_that_was_not_read_is_named(tmp_path):
    write_jsonl(tmp_path / "b.jsonl", [{"question": "Q?"}])
    (tmp_path / "more.yaml").write_text("question: Q?")
    assert "more.yaml" in read_benchmarks([tmp_path], ItemColumns()).notes[0]


def test_columns_can_be_named_and_a_wrong_name_lists_the_right_ones(tmp_path):
    write_jsonl(path := tmp_path / "b.jsonl", [{"ask": "Q?", "one": "x", "two": "y", "key": "B"}])
    assert read(path, question="ask", choices=["one", "two"], answer="key")[0][2:5] == ("Q?", ["x", "y"], "y")
    with pytest.raises(ReviewerError, match="--question one of: 'ask'"):
        read(path)
    with pytest.raises(ReviewerError, match=r"no column 'kye'.*'key'"):
        read(path, question="ask", answer="kye")


def test_benchmarks_with_one_file_name_and_the_same_ids_stay_apart(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        write_jsonl(tmp_path / name / "test.jsonl", [{"id": 7, "question": "Q?"}] * 2)
    items = read(tmp_path / "a/test.jsonl", tmp_path / "b/test.jsonl")
    assert [item.id for item in items] == ["a/test/7", "a/test/7#2", "b/test/7", "b/test/7#2"]
    assert [item.benchmark for item in items] == ["a/test", "a/test", "b/test", "b/test"]
