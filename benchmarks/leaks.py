"""Recall of planted benchmark items, beside the 13-gram rule and whole-document cosine.

    python benchmarks/leaks.py DATA_FOLDER [--methods off fast] [--workspace CACHE]

The folder holds `benchmark.jsonl`, `corpus.jsonl` and `truth.jsonl` (`item_id`, `doc_id`, `kind`). A plant is
found only if its item is hit in its own document. Items with no plant are clean. The search uses its default
thresholds. Whole-document cosine gets the lowest threshold that flags 2% of the clean items, which flatters it.
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import reviewer
from reviewer.arrays import strings
from reviewer.leaks.benchmark import read_benchmarks
from reviewer.leaks.items import ITEM_LANGUAGES, Item, item_texts, languages_of
from reviewer.semantic.encoder import load_encoder
from reviewer.semantic.vectors import embed
from reviewer.settings import DEFAULT_MODEL

METHODS = ("13-gram", "cosine", "off", "fast", "fast-flat", "full")
CLEAN_FLAGGED = 0.02

Pairs = set[tuple[str, str]]


def read_rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def grams(text: str) -> set[tuple[str, ...]]:
    words = text.lower().split()
    return set(zip(*(words[i:] for i in range(13)), strict=False))


def by_13_grams(items: list[Item], documents: list[dict]) -> Pairs:
    owners = defaultdict(list)
    for item in items:
        for gram in grams(item.text):
            owners[gram].append(item.id)
    return {(item, each["id"]) for each in documents for gram in grams(each["text"]) for item in owners.get(gram, ())}


def by_cosine(items: list[Item], documents: list[dict], clean: set[str], cache: Path) -> Pairs:
    encoder = load_encoder(DEFAULT_MODEL)
    cosines = embed(item_texts(items), encoder, cache) @ embed(strings(d["text"] for d in documents), encoder, cache).T
    highest = np.sort(cosines[[item.id in clean for item in items]].max(axis=1))[::-1]
    found = np.argwhere(cosines > highest[int(CLEAN_FLAGGED * len(clean))])
    return {(items[item].id, documents[row]["id"]) for item, row in found}


def by_search(folder: Path, documents: list[dict], method: str, workspace: Path) -> Pairs:
    mode, _, flat = method.partition("-")
    corpus = folder / "corpus.jsonl"
    if flat:
        corpus = workspace / "flat.jsonl"
        rows = (json.dumps(each | {"text": each["text"].replace("\n", " ")}) + "\n" for each in documents)
        corpus.write_text("".join(rows))
    hits = reviewer.find_leaks(folder / "benchmark.jsonl", corpus, semantic=mode, workspace=workspace).hits()
    return set(zip(hits["item_id"].to_pylist(), hits["doc_id"].to_pylist(), strict=True))


def measure(folder: Path, methods: list[str], workspace: Path) -> dict[str, dict[str, float]]:
    items = read_benchmarks([folder / "benchmark.jsonl"], reviewer.ItemColumns()).items
    documents, truth = read_rows(folder / "corpus.jsonl"), read_rows(folder / "truth.jsonl")
    language = {
        item.id: ITEM_LANGUAGES[code] for item, code in zip(items, languages_of(item_texts(items)), strict=True)
    }
    clean, plants = set(language) - {each["item_id"] for each in truth}, defaultdict(set)
    for each in truth:
        plants[f"{each['kind']}, {language[each['item_id']]}"].add((each["item_id"], each["doc_id"]))
    table = {}
    for method in methods:
        started = time.perf_counter()
        if method == "13-gram":
            found = by_13_grams(items, documents)
        elif method == "cosine":
            found = by_cosine(items, documents, clean, workspace / "vectors")
        else:
            found = by_search(folder, documents, method, workspace)
        recall = {
            f"{kind} ({len(pairs)})": 100 * len(pairs & found) / len(pairs) for kind, pairs in sorted(plants.items())
        }
        flagged = 100 * len(clean & {item for item, _ in found}) / len(clean)
        table[method] = recall | {
            f"clean items flagged ({len(clean)})": flagged,
            "seconds": time.perf_counter() - started,
        }
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--methods", nargs="+", choices=METHODS, default=METHODS, help="flat: line breaks become spaces"
    )
    parser.add_argument("--workspace", type=Path, help="keeps the vectors between runs")
    parser.add_argument("--json", action="store_true")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        workspace = asked.workspace or Path(scratch)
        workspace.mkdir(parents=True, exist_ok=True)
        table = measure(asked.folder, asked.methods, workspace)
    if asked.json:
        print(json.dumps(table, indent=2))
        return
    print("| % |", " | ".join(table), "|\n|---|" + "--:|" * len(table))
    for row in next(iter(table.values())):
        print(f"| {row} |", " | ".join(f"{column[row]:.1f}" for column in table.values()), "|")


if __name__ == "__main__":
    main()
