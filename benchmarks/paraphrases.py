"""The leak search on short paraphrases that people labelled, planted in other text.

    python benchmarks/paraphrases.py PAIRS_FILE HOST_FILE [--shortest 50] [--seed 0]

The first sentences of 600 pairs are the items. The duplicates of 240 of them are planted at a sentence's end in the
host's documents, and so are the second sentences of 600 other pairs. No two of the pairs are connected by a sentence.
"""

import argparse
import json
import random
import re
import tempfile
from pathlib import Path

import numpy as np
from measuring import write_jsonl

import reviewer
from reviewer.components import components
from reviewer.reading.corpus import read_corpus, read_table

PLANTED, CLEAN, DECOYS = 240, 360, 600
_HOST_CHARACTERS = 400


def unconnected_pairs(path: Path, shortest: int, chance: random.Random) -> list[dict[str, str]]:
    rows = read_table(path, required=("a", "b", "label")).to_pylist()
    chance.shuffle(rows)
    bare = [re.sub(r"\W", "", row[side].lower()) for side in "ab" for row in rows]
    a, b = np.unique(bare, return_inverse=True)[1].reshape(2, -1)
    circles = components(len(bare), a, b)[a]
    usable = {circles[i]: row for i, row in enumerate(rows) if a[i] != b[i] and len(row["a"]) >= shortest}
    return chance.sample(list(usable.values()), len(usable))


def planted_in(host: str, sentence: str, chance: random.Random) -> str:
    at = chance.choice([0, *(end.end() for end in re.finditer(r"[。\n]|\. ", host[:_HOST_CHARACTERS]))])
    return f"{host[:at]} {sentence}\n{host[at:_HOST_CHARACTERS]}"


def measure(pairs: list[dict[str, str]], hosts: list[str], chance: random.Random, folder: Path) -> dict[str, float]:
    planted = [pair for pair in pairs if pair["label"] == "duplicate"][:PLANTED]
    others = [pair for pair in pairs if pair not in planted]
    clean, sentences = others[:CLEAN], [pair["b"] for pair in planted + others[CLEAN : CLEAN + DECOYS]]
    items = write_jsonl(folder / "items.jsonl", (pair["a"] for pair in planted + clean))
    pages = (planted_in(*each, chance) for each in zip(chance.sample(hosts, len(sentences)), sentences, strict=True))
    hits = reviewer.find_leaks(items, write_jsonl(folder / "corpus.jsonl", pages), semantic="fast").hits()
    item, document = (np.array(hits[name].to_pylist(), int) for name in ("item_id", "doc_id"))
    return {
        "planted": len(planted),
        "found": round(len(set(item[(item < len(planted)) & (item == document)])) / len(planted), 3),
        "clean": len(clean),
        "flagged": round(len(set(item[item >= len(planted)])) / len(clean), 3),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("host", type=Path)
    parser.add_argument("--shortest", type=int, default=50, help="The fewest characters of an item")
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    chance = random.Random(asked.seed)
    pairs, hosts = unconnected_pairs(asked.pairs, asked.shortest, chance), read_corpus([asked.host]).texts.to_pylist()
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps({"pairs": asked.pairs.stem} | measure(pairs, hosts, chance, Path(folder))))


if __name__ == "__main__":
    main()
