"""Scanning pages that are all near copies, or all share a template, beside unrelated pages.

python benchmarks/crowds.py [--pages 100000]
"""

import argparse
import random
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from measuring import timed, write_jsonl

import reviewer

WORDS = ["".join(parts) for parts in product("bdfgklmprsv", "aeiou", "bdgklmprs", "aiou", "bdgkl")]
LENGTH = 200


def pages(kind: str, count: int) -> Iterator[str]:
    chance = random.Random(0)
    shared = chance.choices(WORDS, k=LENGTH)
    for _ in range(count):
        own = {"unrelated": LENGTH, "template": LENGTH // 5, "near copies": 1}[kind]
        at = chance.randrange(LENGTH) if kind == "near copies" else LENGTH - own
        yield " ".join([*shared[:at], *chance.choices(WORDS, k=own), *shared[at + own :]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=100_000)
    count, seconds = parser.parse_args().pages, {}
    for kind in ("unrelated", "near copies", "template"):
        with tempfile.TemporaryDirectory() as folder:
            corpus, workspace = write_jsonl(Path(folder, "pages.jsonl"), pages(kind, count)), Path(folder, "review")
            command = [sys.executable, "-m", "reviewer", "scan", corpus, "--semantic", "off", "-w", workspace]
            seconds[kind] = min(timed(command).seconds for _ in range(3))
            summary = reviewer.load(workspace).summary()
        ratio = seconds[kind] / seconds["unrelated"]
        print(f"{kind:12} {seconds[kind]:5.2f} s ({ratio:.1f}x)", "kept {kept:,} of {documents:,}".format(**summary))


if __name__ == "__main__":
    main()
