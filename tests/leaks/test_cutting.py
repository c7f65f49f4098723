"""A cleaned corpus keeps nothing of an item, and all of the text around it."""

import random

import pytest
from support.corpora import read_jsonl, words
from support.leaks import BAKER, CRISPS, TEA, asked, filler, found, hidden, search

ORBIT = {
    "id": "orbit",
    "question": "人造卫星沿椭圆轨道绕地球运动时，哪一种判断成立",
    "choices": ["动量不守恒，动能守恒", "动量守恒，动能不守恒", "动量不守恒，动能不守恒", "动量守恒，动能守恒"],
    "answer": "C",
}
JAR = {
    "id": "jar",
    "question": "The marbles in the jar are red or green. Mia adds 12 red ones to the 30 that are there already, and "
    "takes out 7 green ones. How many are the marbles in the jar?",
    "answer": "30 + 12 - 7\n#### 35",
}
BLOOD = {
    "id": "blood",
    "question": "Which red cells may safely be given to a patient whose plasma has no antibodies against them?",
    "choices": ["Only A", "Only B", "Neither B nor A", "A or B"],
    "answer": "D",
}
ITEMS = [BAKER, CRISPS, TEA, ORBIT, JAR, BLOOD]
MARKUP = '</span></li><li class="option"><span class="option letter">'

PLANTS = {
    "a last choice that repeats earlier ones": asked(ORBIT),
    "a last choice of option letters": asked(BLOOD),
    "a question that ends as it began": JAR["question"],
    "words beyond an edit at each end": BAKER["question"].replace("baker ", "").replace("of the day", "of day"),
    "choices far apart in markup": asked(CRISPS).replace("\n", MARKUP),
    "the answer's text after its letter": f"{asked(TEA)}\n答案：A. 水蒸气遇冷液化",
    "the answer after the explanation": f"{BAKER['question']}\n{BAKER['answer']}",
    "an explanation too brief to be found alone": f"{JAR['question']}\nAnswer: 35\n30 + 12 - 7",
    "copies back to back": "\n".join([asked(ORBIT)] * 3),
    "items back to back": "\n".join(map(asked, ITEMS)),
}


def cleaned(result, folder, **options):
    result.export(folder / "out", overwrite=True, **options)
    return [row["text"] for row in read_jsonl(folder / "out/clean.jsonl")]


@pytest.mark.parametrize("plant", PLANTS.values(), ids=PLANTS)
def test_a_cut_takes_the_whole_item_and_nothing_else(tmp_path, plant):
    (text,) = cleaned(search(tmp_path, [hidden(plant)], ITEMS), tmp_path, cut=True)
    assert text.split() == hidden("").split()


@pytest.mark.parametrize("cut", [False, True])
def test_a_second_search_finds_nothing(tmp_path, cut):
    chance = random.Random(0)
    texts = ["\n".join(chance.choices([*PLANTS.values(), filler(seed, 5)], k=4)) for seed in range(60)]
    left = cleaned(search(tmp_path, [*texts, filler(0)], ITEMS), tmp_path, cut=cut)
    assert (len(left) > 1) == cut
    assert search(tmp_path, left, ITEMS).matches.size == 0


def test_a_fragment_under_the_threshold_is_cut_with_its_item_and_has_a_receipt(tmp_path):
    fragment = " ".join(BAKER["question"].split()[:13])
    result = search(tmp_path, [hidden(BAKER["question"]) + hidden(fragment, 1), hidden(fragment)])
    assert cleaned(result, tmp_path, cut=True) == [hidden("") + hidden("", 1), hidden(fragment)]
    assert [row["action"] for row in read_jsonl(tmp_path / "out/removed.jsonl")] == ["cut", "cut"]


def test_a_document_is_dropped_if_the_cut_would_join_the_halves_of_another_item(tmp_path):
    inner = {"id": "inner", "question": " ".join(words(random.Random(7), 200))}
    text = hidden(f"Who painted {inner['question']} the ceiling?")
    result = search(tmp_path, [text, filler(1)], [inner, {"id": "outer", "question": "Who painted the ceiling?"}])
    assert found(result) == [("inner", "d0", "verbatim")]
    assert cleaned(result, tmp_path, cut=True) == [filler(1)]
    assert [row["action"] for row in read_jsonl(tmp_path / "out/removed.jsonl")] == ["dropped"]


def test_a_rejected_match_stays_in_a_document_that_is_cut(tmp_path):
    result = search(tmp_path, [hidden(asked(TEA)) + hidden(asked(CRISPS), 1)]).judge([("tea", "d0", "related")])
    assert cleaned(result, tmp_path, cut=True) == [hidden(asked(TEA)) + hidden("", 1)]
