"""Seeded corpora whose duplicates are known."""

import json
import random
from itertools import product

import pandas as pd

import reviewer

# Neither holds a number or a negation.
WORDS = ["".join(parts) for parts in product("bdfgklmprsv", "aeiou", "bdgklmprs", "aiou")]
HAN = list(map(chr, range(0x6D00, 0x7100)))


def words(chance, count, vocabulary=WORDS):
    return chance.choices(vocabulary, k=count)


def edited(chance, tokens, edits, vocabulary=WORDS):
    """With some tokens replaced."""
    tokens = list(tokens)
    for at in chance.sample(range(len(tokens)), edits):
        tokens[at] = chance.choice(vocabulary)
    return tokens


def planted(pairs, length=40, most_edits=4, seed=0):
    """Pairs of an original and an edited copy, one after the other, alternately in English and Chinese."""
    chance, texts = random.Random(seed), []
    for number in range(pairs):
        vocabulary, space = (HAN, "") if number % 2 else (WORDS, " ")
        original = words(chance, length, vocabulary)
        texts += [space.join(original), space.join(edited(chance, original, chance.randint(1, most_edits), vocabulary))]
    return texts


def graded(pairs, seed=0):
    """Texts, and a labeller for whom a pair is a duplicate if at most three of its 60 tokens differ."""
    texts = planted(pairs, length=60, most_edits=6, seed=seed)

    def label(a, b):
        first, second = (text.split() if " " in text else text for text in (a, b))
        return "duplicate" if sum(x != y for x, y in zip(first, second, strict=True)) <= 3 else "distinct"

    return texts, label


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return path


def write_corpus(path, texts):
    return write_jsonl(path, [{"id": f"d{number}", "text": text} for number, text in enumerate(texts)])


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def scan(texts, workspace=None, semantic="off", **settings):
    """Ids are positions in `texts`."""
    frame = pd.DataFrame({"id": range(len(texts)), "text": pd.array(texts, "str")})
    return reviewer.scan(frame, workspace=workspace, settings=reviewer.ScanSettings(semantic=semantic, **settings))


def found_pairs(result):
    """{(lower id, higher id): the row of `pairs`}."""
    return {tuple(sorted((row.id_a, row.id_b))): row for row in result.pairs().itertuples()}
