"""What people get wrong, in the command and in the app. None of it may show a traceback."""

import os

import pytest
from support.corpora import planted, read_jsonl, write_corpus, write_jsonl
from support.leaks import ITEMS
from support.processes import UNPRIVILEGED, finish, start
from support.screens import notices, open_screen, rerun, show_tab

NOT_UTF8 = os.fsdecode("语料".encode("gbk"))
LONG = "x" * 300


@pytest.fixture
def scanned(run, tmp_path):
    write_jsonl(tmp_path / "b.jsonl", ITEMS)
    write_jsonl(tmp_path / "l.jsonl", [{"a": "甲", "b": "乙", "label": "distinct"}])
    (tmp_path / "picture.csv").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9)
    (tmp_path / "empty").mkdir()
    (tmp_path / "loop").symlink_to("loop")
    run("scan", write_corpus(tmp_path / "c.jsonl", planted(3)), "--semantic", "off")
    return tmp_path / "review"


MISTAKES = f"""
scan empty
scan loop
scan picture.csv
scan ~nobody-here/c.jsonl
scan {LONG}.jsonl
scan c.jsonl -w {LONG}
scan c.jsonl -w c.jsonl/review
scan c.jsonl -w loop
scan c.jsonl -w {NOT_UTF8}
scan c.jsonl --text {NOT_UTF8}
scan c.jsonl --encoding base64
scan c.jsonl --floor nan
scan c.jsonl --shingle-size 0
scan c.jsonl --permutations 99999999999
scan c.jsonl --token-budget -1
scan c.jsonl --policy empty
scan c.jsonl --policy picture.csv
scan c.jsonl --pairs ~nobody-here/p.csv --semantic off
scan c.jsonl --clusters picture.csv --semantic off
pairs -o empty
pairs -o {LONG}.csv
pairs -o c.jsonl/p.csv
pairs -o review/scan.json --overwrite
policy -o review/review.sqlite --overwrite
policy -o c.jsonl --overwrite
policy --jaccard nan
export -o c.jsonl
export -o loop
export -o {LONG}
export -o out --source absent
export -o out -w empty
explain absent
explain {NOT_UTF8}
labels import c.jsonl
labels import empty
labels import picture.csv
calibrate --precision nan
keep --by highest
keep --by highest --column absent
keep --copies 0
split -o out --ratios 0,0,0
split -o out --ratios nan,1,1
split -o out --ratios most
split -o out --by-time id2
split -o out --chunk 0
split --audit absent
experiment -o out --budget -5
leaks
leaks b.jsonl
leaks picture.csv --corpus c.jsonl --semantic off
leaks b.jsonl --corpus ~nobody-here/c.jsonl --semantic off
leaks b.jsonl --corpus c.jsonl --semantic off --question absent
leaks b.jsonl --corpus c.jsonl --semantic off --threshold high
leaks b.jsonl --corpus c.jsonl --semantic off --verdicts l.jsonl
serve --port 99999
restore -w absent
scna c.jsonl
"""


def test_a_mistake_in_the_command_is_one_line_and_costs_nothing(scanned, run):
    before, faults = run("export", "--preview", "--json"), {}
    for mistake in MISTAKES.strip().splitlines():
        try:
            assert run(*mistake.split(), exit_code=2).stderr.splitlines()[-1].startswith("Error: ")
        except Exception as error:
            faults[mistake[:60].encode(errors="replace")] = repr(error)[:200]
    assert not faults, "\n".join(map(str, faults.items()))
    assert run("export", "--preview", "--json") == before


def test_names_that_are_not_utf8_work_for_inputs_outputs_and_people(scanned, run, tmp_path):
    corpus = (tmp_path / "c.jsonl").rename(tmp_path / f"{NOT_UTF8}.jsonl")
    run("scan", corpus, "--semantic", "off")
    run("labels", "import", "l.jsonl", "--who", NOT_UTF8)
    run("policy", "--jaccard", "0.8")
    for suffix in ("csv", "parquet", "xlsx"):
        run("labels", "export", "-o", f"{NOT_UTF8}.{suffix}")
        assert run("labels", "import", f"{NOT_UTF8}.{suffix}", "--json")["unchanged"] == 1
    run("export", "-o", f"{NOT_UTF8}-out")
    run("leaks", "b.jsonl", "--corpus", corpus, "--semantic", "off", "-o", f"{NOT_UTF8}-clean")
    assert read_jsonl(tmp_path / f"{NOT_UTF8}-clean/clean.jsonl") == read_jsonl(corpus)
    for page in ("corpus", "label", "leaks", "export"):
        assert notices(open_screen(scanned, page)) == []


def test_a_terminal_without_chinese_gets_escapes(run, tmp_path):
    run("scan", write_jsonl(tmp_path / "c.jsonl", [{"id": "甲", "text": "猫"}]), "--semantic", "off")
    assert finish("explain", "甲", env=os.environ | {"PYTHONIOENCODING": "cp1252"}).startswith("\\u7532 is kept")


def test_a_closed_pipe_ends_the_command_quietly(scanned):
    reader, writer = os.pipe()
    os.close(reader)
    process = start("export", "--preview", stdout=writer)
    os.close(writer)
    assert process.communicate()[1] == ""


def test_a_forbidden_input_is_named(scanned, tmp_path):
    (tmp_path / "c.jsonl").chmod(0)
    assert "c.jsonl: Permission denied" in finish("scan", "c.jsonl", under=UNPRIVILEGED, exit_code=2)


def widget(screen, kind, label):
    return next(each for each in screen.get(kind) if each.label.startswith(label))


@pytest.mark.parametrize("page", ["corpus", "leaks"])
def test_a_wrong_path_in_the_app_is_a_message(scanned, tmp_path, page):
    screen = open_screen(tmp_path / "new", page)
    for typed in ("absent.jsonl", "empty", "loop", "picture.csv", "~nobody-here/c.jsonl", LONG, "a\0b.csv", "[", "."):
        for box in screen.text_area:
            box.set_value(typed)
        assert notices(rerun(screen)) or typed == ".", typed


def test_a_wrong_entry_on_the_export_page_is_a_message(scanned, tmp_path):
    screen = open_screen(scanned, "export")
    for typed in ("c.jsonl", "c.jsonl/out", "loop", LONG, "a\0b", "~nobody-here/out"):
        widget(screen, "text_input", "Folder on the server").set_value(typed)
        assert notices(rerun(widget(screen, "button", "Export").click())), typed
    for tab, label, typed in (("Splits", "Ratios", "most"), ("Look up a row", "Id of a row", "absent")):
        widget(show_tab(screen, "export tab", tab), "text_input", label).set_value(typed)
        screen.session_state["export tab"] = tab
        assert typed in notices(rerun(screen))[0]


def test_a_mangled_link_opens_its_page(scanned):
    for page, query in (("groups", {"group": "zz"}), ("groups", {"group": "abc123"}), ("label", {"queue": "none"})):
        assert notices(open_screen(scanned, page, **query)) == []


@pytest.mark.parametrize(
    "command", ["scan short.csv --text a --semantic off", "labels import short.csv", "score short.csv -o s.csv"]
)
def test_a_short_csv_from_chinese_excel_is_read_and_the_guess_is_named(scanned, run, tmp_path, command):
    (tmp_path / "short.csv").write_text("a,b,label\r\n今天下雨,今日有雨,duplicate\r\n", "gb18030")
    assert "short.csv was read as gb18030" in run(*command.split()).output
