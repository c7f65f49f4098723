"""A small benchmark, and corpora that hold its items."""

import random

import reviewer
from support.corpora import HAN, words, write_jsonl

BAKER = {
    "id": "baker",
    "question": "A baker fills 14 trays with 12 rolls each. She sells 95 rolls before noon and gives 18 to a shelter. "
    "How many rolls are left at the end of the day?",
    "answer": "Together the trays hold 168 rolls, of which 113 leave the shop, so the difference remains.\n#### 55",
}
CRISPS = {
    "id": "crisps",
    "question": "A sealed bag of crisps swells as it is carried up a mountain. Which change best explains this?",
    "choices": ["The air pressure outside falls", "Water vapour is given off", "Gravity is weaker at the summit"],
    "answer": "A",
}
TEA = {
    "id": "tea",
    "question": "把一杯热茶放在冬天的窗台上，玻璃内侧很快出现了小水珠，这主要是哪一种物态变化造成的？",
    "choices": ["水蒸气遇冷液化", "冰受热熔化", "霜直接升华", "水迅速汽化"],
    "answer": "A",
}
ITEMS = [BAKER, CRISPS, TEA]


def asked(item, order=None):
    choices = item.get("choices", [])
    lines = (f"{'ABCD'[i]}. {choices[j]}" for i, j in enumerate(order or range(len(choices))))
    return "\n".join([item["question"], *lines])


def filler(seed, length=80):
    chance = random.Random(seed)
    return " ".join(words(chance, length)) + ". " + "".join(words(chance, length, HAN)) + "。"


def hidden(text, seed=0):
    return f"{filler(seed)}\n{text}\n{filler(seed + 1000)}"


def write_inputs(folder, texts, items=ITEMS):
    """Documents are named d0, d1 and so on."""
    write_jsonl(folder / "benchmark.jsonl", items)
    write_jsonl(folder / "corpus.jsonl", [{"id": f"d{i}", "text": text} for i, text in enumerate(texts)])
    return folder / "benchmark.jsonl", folder / "corpus.jsonl"


def search(folder, texts, items=ITEMS, semantic="off", **options):
    return reviewer.find_leaks(
        *write_inputs(folder, texts, items), semantic=semantic, workspace=folder / "review", **options
    )


def found(result):
    return [(hit["item_id"], hit["doc_id"], hit["kind"]) for hit in result.hits().to_pylist()]
