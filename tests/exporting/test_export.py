import json
import random
from html.parser import HTMLParser

import pytest
from support import oracles
from support.corpora import HAN, read_jsonl, words, write_corpus, write_jsonl

MARKUP = '<img src="/x.png" onerror="alert(1)"><script>alert(1)</script>{{ 7*7 }}'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def rows(run, tmp_path):
    """Ten pages, of which a mirror copies five; a Chinese near copy; a pair that the guard keeps; an empty row."""
    chance = random.Random(0)
    pages, chinese = [" ".join(words(chance, 20)) for _ in range(10)], "".join(words(chance, 300, HAN))
    texts = [(text, "web") for text in pages] + [(text, "mirror") for text in pages[:5]]
    texts += [(chinese + "（转载）", "news"), (chinese, "news"), (f"{pages[9]} 10", "web"), ("", "web")]
    rows = [{"id": f"d{at:02}", "text": text, "source": source} for at, (text, source) in enumerate(texts)]
    rows[9]["text"] += " 20"
    run("scan", write_jsonl(tmp_path / "in.jsonl", rows), "--semantic", "off")
    return rows


def test_the_preview_counts_what_the_export_then_removes(run, tmp_path, rows):
    preview = run("export", "--preview", "-o", "out", "--json")
    assert not (tmp_path / "out").exists()
    assert run("export", "-o", "out", "--json")["files"] == ["kept.jsonl", "removed.jsonl", "report.html"]
    kept = read_jsonl(tmp_path / "out" / "kept.jsonl")
    assert (
        preview["rows"]["removed"] == len(rows) - len(kept) == len(read_jsonl(tmp_path / "out" / "removed.jsonl")) == 6
    )
    for when, chosen in (("before", rows), ("after", kept)):
        tokens = sum(len(oracles.tokens(row["text"])) for row in chosen)
        assert preview["tokens"][when] == tokens
        for each in preview["shares"]["source"]:
            own = [len(oracles.tokens(row["text"])) for row in chosen if row["source"] == each["value"]]
            assert each[when] == {"rows": len(own), "tokens": sum(own), "share": sum(own) / tokens}
    by_value = {each["value"]: each["after"]["rows"] for kind in preview["shares"].values() for each in kind}
    assert (by_value["zh"], by_value["10 to 29 tokens"], by_value["0 tokens"]) == (1, 11, 1)
    assert preview["group_sizes"] == [{"size": "2", "groups": 6, "rows": 12}]


def test_a_source_that_is_wiped_out_is_warned_of_everywhere(run, tmp_path, rows):
    warning = "The source mirror is wiped out: it keeps 0 of 5 rows, and 0 of 100 tokens."
    assert warning in run("export", "-o", "out").output
    assert json.loads((tmp_path / "out" / "manifest.json").read_text())["warnings"] == [warning]
    assert warning in Page(tmp_path / "out" / "report.html").text


def test_a_small_source_among_many_is_warned_of_though_the_table_adds_it_up(run, tmp_path):
    rows = [{"id": at, "text": f"page {at} of many", "site": f"s{at}"} for at in range(30)]
    run("scan", write_jsonl(tmp_path / "in.jsonl", [*rows, rows[0] | {"id": 99, "site": "z"}]), "--semantic", "off")
    preview = run("export", "--preview", "--json")
    assert sum(each["before"]["rows"] for each in preview["shares"]["source"]) == 31
    assert preview["shares"]["source"][-1]["value"] == "(19 more)"
    assert preview["warnings"][0].startswith("The source z is wiped out")


def test_annotating_removes_nothing_and_dropping_its_duplicates_gives_the_export(run, tmp_path, rows):
    assert run("export", "-o", "marked", "--annotate", "--json")["removed"] == 0
    run("export", "-o", "out")
    marked = read_jsonl(tmp_path / "marked" / "annotated.jsonl")
    assert [{name: row[name] for name in rows[0]} for row in marked] == rows
    kept, receipts = (read_jsonl(tmp_path / "out" / f"{name}.jsonl") for name in ("kept", "removed"))
    assert [row["id"] for row in marked if row["verdict"] != "duplicate"] == [row["id"] for row in kept]
    assert {r["id"]: r["kept_id"] for r in marked if r["kept_id"]} == {r["id"]: r["kept_id"] for r in receipts}
    assert marked[0]["group"] == marked[10]["group"] != marked[1]["group"]
    assert [(marked[at]["verdict"], marked[at]["group"]) for at in (8, 9)] == [("distinct", None), ("similar", None)]


def test_the_report_has_every_part_and_marks_a_chinese_difference(run, tmp_path, rows):
    run("export", "-o", "out")
    path = tmp_path / "out" / "report.html"
    for part in ("Uncalibrated", "Funnel", "semantic stage was off", "Shifts in shares", "Group sizes", "shingle size"):
        assert part in Page(path).text
    assert '<mark class="changed">（转载）</mark>' in path.read_text("utf-8")


@pytest.mark.parametrize("command", ["export", "experiment"])
def test_a_report_loads_nothing_and_users_text_stays_text(run, tmp_path, command):
    text = " ".join(words(random.Random(0), 200))
    texts = [f"{MARKUP} {text}", f"{MARKUP} {text} more", *(" ".join(words(random.Random(n), 300)) for n in (1, 2))]
    rows = [{"id": f"{MARKUP}{at}", "text": text, "source": MARKUP} for at, text in enumerate(texts)]
    run("scan", write_jsonl(tmp_path / "<img>.jsonl", rows), "--semantic", "off")
    run(command, "-o", "out")
    page = Page(tmp_path / "out" / "report.html")
    assert MARKUP in page.text
    assert not page.tags & {"img", "script", "link", "a"} and not page.attributes & {"src", "href", "onerror"}


@pytest.mark.parametrize("texts", [[], [""], ["one row"], ["the same"] * 9, ["north", "south"]])
@pytest.mark.parametrize("annotate", [False, True])
def test_the_smallest_corpora_export(run, tmp_path, texts, annotate):
    run("scan", write_corpus(tmp_path / "in.jsonl", texts), "--semantic", "off")
    run("export", "-o", "out", *["--annotate"] * annotate)
    written = read_jsonl(tmp_path / "out" / ("annotated.jsonl" if annotate else "kept.jsonl"))
    assert len(written) == len(texts if annotate else set(texts))
    assert "Funnel" in Page(tmp_path / "out" / "report.html").text
