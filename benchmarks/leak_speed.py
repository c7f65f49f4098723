"""Time and peak memory of the lexical leak search, beside a plain Python 13-gram set lookup.

    python benchmarks/leak_speed.py BENCHMARK_JSONL CORPUS_FILE [--megabytes 100]

The corpus is repeated, under new ids, to make a JSONL file of that size and one of ten times that. Each figure
is a whole process, the best of `--runs`. The plain lookup stops at the first shared 13-gram of a document.
With `words` it splits at spaces, as the usual rule does, and so skips over Chinese; with `tokens` each Han
character is a token, as it is for the search.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

SPLITTERS = {"words": str.split, "tokens": re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+").findall}


def plain_lookup(benchmark: str, corpus: str, splitter: str) -> None:
    def grams(text: str) -> zip:
        words = SPLITTERS[splitter](text.lower())
        return zip(*(words[i:] for i in range(13)), strict=False)

    with Path(benchmark).open(encoding="utf-8") as lines:
        items = map(json.loads, lines)
        known = {gram for item in items for gram in grams(" ".join([item["question"], *(item.get("choices") or [])]))}
    with Path(corpus).open(encoding="utf-8") as lines:
        print(sum(not known.isdisjoint(grams(json.loads(line)["text"])) for line in lines))


def write_corpus(source: str, path: Path, size: int) -> None:
    from reviewer.reading.corpus import read_corpus

    texts = [json.dumps(text, ensure_ascii=False).encode() for text in read_corpus([source]).texts.to_pylist()]
    with path.open("wb") as file:
        for number, text in enumerate(cycle(texts)):
            size -= file.write(b'{"id": %d, "text": %s}\n' % (number, text))
            if size <= 0:
                return


def measure(arguments: list[object], runs: int) -> dict[str, float]:
    outcomes = []
    for _ in range(runs):
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(output)
        outcomes.append((time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return dict(zip(("seconds", "cpu_seconds", "peak_mb"), (round(each, 2) for each in min(outcomes)), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("benchmark")
    parser.add_argument("corpus")
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--plain", choices=SPLITTERS, help="only run the plain lookup, on a JSONL corpus as it is")
    parser.add_argument("--write", type=Path, help="only write the repeated corpus, to this file")
    asked = parser.parse_args()
    if asked.plain:
        return plain_lookup(asked.benchmark, asked.corpus, asked.plain)
    if asked.write:
        return write_corpus(asked.corpus, asked.write, asked.megabytes * 10**6)
    with tempfile.TemporaryDirectory() as scratch:
        corpus, output = Path(scratch, "corpus.jsonl"), Path(scratch, "out")
        search = ["-m", "reviewer", "leaks", asked.benchmark, "--corpus", corpus, "--semantic", "off", "-w", scratch]
        commands = {f"plain, {name}": [__file__, asked.benchmark, corpus, "--plain", name] for name in SPLITTERS}
        commands |= {"search": search, "search and export": [*search, "-o", output, "--overwrite"]}
        large = "plain, words", "search", "search and export"
        for megabytes, runs, names in ((asked.megabytes, asked.runs, commands), (10 * asked.megabytes, 1, large)):
            # Written by another process: a child's peak memory starts from its parent's.
            measure([__file__, asked.benchmark, asked.corpus, "--megabytes", megabytes, "--write", corpus], 1)
            for name in names:
                print(json.dumps({"megabytes": megabytes, "method": name} | measure(commands[name], runs)), flush=True)
    return None


if __name__ == "__main__":
    main()
