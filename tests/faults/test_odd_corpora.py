"""Corpora at the edges, and in other scripts, through every command, page and tab."""

import random

import pytest
from support.corpora import planted, read_jsonl, write_jsonl
from support.screens import every_screen, notices, open_screen, show_tab

from reviewer.store.log import text_key

SENTENCES = {
    "Arabic": "ذهبَ الولدُ إلى السوق صباحاً ليشتري الخبز والحليب ثم عاد إلى البيت مع أخته الصغيرة قبل المطر",
    "Hindi": "किसान सुबह खेत में गया और शाम तक गेहूँ की फ़सल काटता रहा फिर बच्चों के साथ गाँव लौट आया",
    "Japanese": "図書館で借りた本を読みながら、駅前のカフェでコーヒーを飲んで友だちを待っていました。",
    "Korean": "아침에 공원을 산책하고 나서 친구와 함께 시장에 가서 과일과 채소를 사고 집으로 천천히 돌아왔다",
    "Thai": "เมื่อเช้านี้ฉันเดินไปตลาดเพื่อซื้อผลไม้และข้าวเหนียวแล้วกลับบ้านพร้อมกับน้องสาว",
    "emoji": "👩‍👩‍👧 we went 🏔️ hiking 🇳🇵 and then 👍🏽 ate noodles 🍜 by the lake 🌊 until the sun went down 🌅 again",
    "code": 'def area(shape):\n\tif shape.kind == "<b>":\n\t\treturn shape.w * shape.h  # $x$\n\treturn scale(shape)',
}


def versions(sentence):
    """The text, an exact copy, a near copy, and two rows of symbols that are copies of each other."""
    return [sentence, sentence + " ", sentence + " " + sentence[:6], "🎉🎉", "🎉🎉"]


CORPORA = {
    "zero rows": ([], 0),
    "one row": (["A single row of text, and nothing else in the whole corpus to compare it with."], 0),
    "only empty rows": (["", " ", ""], 0),
    "only copies": (["同一句话，重复了很多遍，再也没有别的内容了。"] * 30, 29),
    "no copies": (planted(15)[::2], 0),
    "other scripts": ([text for sentence in SENTENCES.values() for text in versions(sentence)], 20),
}
COMMANDS = [
    "pairs -o pairs.xlsx --with-text",
    "score given.jsonl -o scored.csv",
    "labels import given.jsonl",
    "labels export -o labels.csv",
    "calibrate --to-label to-label.csv",
    "audit --draw",
    "check --accept",
    "check",
    "policy -o policy.json",
    "groups -o groups.csv --follow-similar",
    "keep --by longest --dry-run",
    "export --preview",
    "export -o annotated --annotate",
    "experiment -o arms",
    "leaks benchmark.jsonl --corpus corpus.jsonl --semantic off -o clean --self-test",
]


def write_inputs(folder, texts):
    sides = random.Random(0).choices(["train", "test"], k=len(texts))
    rows = [{"id": f"d{i}", "text": text, "split": sides[i]} for i, text in enumerate(texts)]
    write_jsonl(folder / "corpus.jsonl", rows)
    write_jsonl(folder / "benchmark.jsonl", [{"id": name, "question": text} for name, text in SENTENCES.items()])
    given = zip(texts[:1], texts[2:3], strict=False)
    write_jsonl(folder / "given.jsonl", [{"a": a, "b": b, "label": "similar"} for a, b in given])
    return rows


@pytest.mark.parametrize("name", CORPORA)
def test_every_command_page_and_tab_works(run, tmp_path, name):
    texts, copies = CORPORA[name]
    rows = write_inputs(tmp_path, texts)
    assert run("scan", "corpus.jsonl", "--semantic", "off", "--json")["exact_copies"] == copies
    run("export", "-o", "out")
    kept, removed = (read_jsonl(tmp_path / f"out/{part}.jsonl") for part in ("kept", "removed"))
    assert kept == [row for row in rows if row["id"] not in {receipt["id"] for receipt in removed}]
    for command in COMMANDS + ["explain d0"] * bool(texts) + ["split --audit split"] * (len(texts) > 1):
        assert run(*command.split()).stdout.strip(), command
    too_few = len(kept) < 3  # Three splits need three families, and an empty split is refused.
    assert ("would be empty" in run("split", "-o", "splits", exit_code=2 * too_few).output) == too_few
    shown = {page: notices(screen) for page, screen in every_screen(tmp_path / "review")}
    assert len(shown) >= 18
    refusals = {page: errors for page, errors in shown.items() if errors}
    assert refusals.keys() <= {"export: Splits", "export: Audit a split"} if too_few else not refusals, refusals


def test_each_script_has_its_near_copy_found_its_leak_located_and_its_group_shown(run, tmp_path):
    rows = write_inputs(tmp_path, CORPORA["other scripts"][0])
    run("scan", "corpus.jsonl", "--semantic", "off")
    run("pairs", "-o", "pairs.jsonl", "--with-text")
    near = [
        sorted((row["a"], row["b"]), key=len)
        for row in read_jsonl(tmp_path / "pairs.jsonl")
        if row["channels"] != "exact"
    ]
    assert sorted((a.strip(), b) for a, b in near) == sorted((each, versions(each)[2]) for each in SENTENCES.values())

    run("leaks", "benchmark.jsonl", "--corpus", "corpus.jsonl", "--semantic", "off", "-o", "clean")
    hits, texts = read_jsonl(tmp_path / "clean/hits.jsonl"), {row["id"]: row["text"] for row in rows}
    assert sorted(hit["item_id"] for hit in hits) == sorted([*SENTENCES] * 3)
    for hit in hits:
        assert SENTENCES[hit["item_id"]][12:-12] in texts[hit["doc_id"]][hit["start"] : hit["end"]]

    for sentence in SENTENCES.values():
        screen = open_screen(tmp_path / "review", "groups", group=text_key(sentence), links="similar")
        for tab in ("Walk", "Members", "Shared text"):
            assert notices(show_tab(screen, "group tab", tab)) == []
